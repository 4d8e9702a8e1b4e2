// Where coroutines meet the kernel's tasks.
//
// An awaited future joins a batch, which one spawn_many submits at the end of the scheduler's round
// or before any other system call. One await_any then collects the tasks of all coroutines. It also
// collects those that nobody awaits yet, whose results are kept in claims until somebody does.
//
// This file uses raw_syscall where an ordinary stub would submit the batch from inside itself.
#include "kernel/types.h"
#include "kernel/syscall.h"
#include "user/user.h"
#include "user/rouse.h"
#include "user/lib/scheduler.h"

#define BATCH 64

static struct future batch_futures[BATCH];
static struct claim *batch_claims[BATCH];
static long batch_size;

long tasks_awaited;

// The task is out of the kernel, so its buffers are free and its waiter can go on.
static void claim_settle(struct claim *claim, long result)
{
  claim->result = result;
  if (claim->loan_link) {
    *claim->loan_link = claim->next_loan;
    if (claim->next_loan)
      claim->next_loan->loan_link = claim->loan_link;
    claim->loan_link = 0;
  }
  if (claim->waiter) {
    claim->waiter->awaited = 0;
    tasks_awaited--;
    coroutine_wake(claim->waiter, result);
  }
}

static long claim_wait(struct claim *claim)
{
  claim->waiter = coroutine_current;
  coroutine_current->awaited = claim;
  tasks_awaited++;
  return coroutine_park(0, "a task");
}

// Null if there is no memory.
static struct claim *claim_create(void)
{
  claims_reserve();
  struct claim *claim = malloc(sizeof *claim);
  if (claim)
    *claim = (struct claim){.result = -EPENDING};
  return claim;
}

void tasks_submit(void)
{
  static long handles[BATCH];
  long done = 0;
  while (done < batch_size) {
    long n = raw_syscall(SYS_spawn_many, (long)&batch_futures[done], batch_size - done,
                         (long)handles, 0);
    if (n < 0)
      claim_settle(batch_claims[done++], n); // refused; those behind it still get their turn
    for (long i = 0; i < n; i++, done++) {
      batch_claims[done]->handle = handles[i];
      claims_add(batch_claims[done]);
    }
  }
  batch_size = 0;
}

static void report_stolen_task(void)
{
  struct coroutine *victim = coroutine_list;
  while (!victim->awaited)
    victim = victim->older;
  coroutine_abort(victim, "lost its task to a raw await_any, await_until or cancel");
}

void tasks_collect(long deadline)
{
  static struct completion finished[BATCH];
  long n = await_any(finished, BATCH, deadline);
  if (n == -ENOTASK)
    report_stolen_task();

  for (long i = 0; i < n; i++) {
    struct claim *claim = claims_find(finished[i].handle);
    if (!claim) {
      claim = claim_create();
      if (!claim)
        coroutine_abort(coroutine_list, "has no memory for the result of a raw spawn");
      claim->handle = finished[i].handle;
      claims_add(claim);
    }
    claim_settle(claim, finished[i].result);
  }
}

void task_interrupt(struct claim *claim)
{
  claim_settle(claim, cancel(claim->handle));
}

void tasks_recall(struct coroutine *lender)
{
  while (lender->loans)
    task_interrupt(lender->loans);
}

void tasks_forget(void)
{
  claims_clear();
  tasks_awaited = 0;
}

long await_future(struct future future)
{
  if (coroutine_current->cancelled)
    return -ECANCELED;
  if (coroutines_alive == 1)
    return block_on(&future);

  claims_reserve();
  if (batch_size == BATCH)
    tasks_submit();
  struct claim claim = {.result = -EPENDING};
  batch_futures[batch_size] = future;
  batch_claims[batch_size++] = &claim;
  long result = claim_wait(&claim);
  if (claim.handle)
    claims_remove(&claim);
  return result;
}

long await_within(struct future future, long ns)
{
  return await_future(ns == FOREVER ? future : future_timeout(&future, ns));
}

// Whether the kernel may touch the coroutine's stack for this future. The kernel has accepted the
// tree, so it is readable and shallow. A number that only looks like an address is passed over.
static int future_borrows(const struct future *future, const struct coroutine *lender)
{
  const struct future *children = (struct future *)future->arg[0];
  uint64 address = future->arg[1];
  long child_count = 0;
  switch (future->op) {
  case OP_READ:
  case OP_WRITE:
  case OP_PREAD:
  case OP_PWRITE:
  case OP_WAIT:
    break;
  case OP_JOIN:
  case OP_SELECT:
  case OP_SEQ:
  case OP_TIMEOUT:
    address = (uint64)children;
    child_count = future->op == OP_TIMEOUT ? 1 : future->arg[1];
    break;
  default:
    return 0;
  }
  for (long i = 0; i < child_count; i++)
    if (future_borrows(&children[i], lender))
      return 1;
  return address >= lender->label.bottom && address < (uint64)lender;
}

long spawn_future(struct future future)
{
  struct coroutine *self = coroutine_current;
  if (!self->memory && coroutines_alive == 1)
    return spawn(&future);

  struct claim *claim = claim_create();
  if (!claim)
    return -ENOMEM;
  long handle = spawn(&future);
  if (handle < 0) {
    free(claim);
    return handle;
  }
  claim->handle = handle;
  claims_add(claim);
  if (self->memory && future_borrows(&future, self)) {
    claim->next_loan = self->loans;
    claim->loan_link = &self->loans;
    if (self->loans)
      self->loans->loan_link = &claim->next_loan;
    self->loans = claim;
  }
  return handle;
}

// Waits for a task that the kernel still holds.
static long claim_await(struct claim *claim)
{
  long result = await_until(claim->handle, coroutines_alive == 1 ? FOREVER : 0);
  if (result == -EPENDING)
    return claim_wait(claim);
  claim_settle(claim, result);
  return result;
}

static long task_finish(long handle, int cancelling)
{
  tasks_submit(); // so that the table knows every handle that is taken
  claims_reserve();
  struct claim unrecorded = {.handle = handle, .result = -EPENDING};
  struct claim *claim = claims_find(handle);
  if (!claim) {
    claim = &unrecorded;
    claims_add(claim);
  } else if (claim->waiter) {
    return -ENOTASK; // its result is another coroutine's
  }

  if (claim->result == -EPENDING && cancelling)
    task_interrupt(claim);
  long result = claim->result == -EPENDING ? claim_await(claim) : claim->result;
  claims_remove(claim);
  if (claim != &unrecorded)
    free(claim);
  return result;
}

long await(long handle)
{
  return task_finish(handle, coroutine_current->cancelled);
}

long await_cancel(long handle)
{
  return task_finish(handle, 1);
}
