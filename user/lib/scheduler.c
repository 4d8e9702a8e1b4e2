// The scheduler of coroutines. It works in rounds: run those that are ready, hand the kernel the
// futures that they now await, and collect those that have finished, sleeping if none is ready.
//
// It has a stack of its own, so a coroutine's stack is out of use from the moment its function
// returns, while tasks that point into that stack may have yet to be cancelled.
#include "kernel/types.h"
#include "user/user.h"
#include "user/lib/hooks.h"
#include "user/lib/scheduler.h"

#define CANARY 0x5afe57ac5afe57acUL

static struct coroutine main_coroutine = {.label.name = "main", .state = COROUTINE_RUNNING};
static struct coroutine *root = &main_coroutine; // the process exits when this one returns
static struct coroutine_queue ready;
static long ready_count;

struct coroutine *coroutine_list = &main_coroutine;
struct coroutine *coroutine_current = &main_coroutine;
long coroutines_alive = 1;

static void scheduler_run(void);
static char scheduler_stack[4096] __attribute__((aligned(16)));
static struct context scheduler = {
    .ra = (uint64)context_start,
    .sp = (uint64)(scheduler_stack + sizeof scheduler_stack),
    .s[1] = (uint64)scheduler_run,
};

static void queue_push(struct coroutine_queue *queue, struct coroutine *coroutine)
{
  coroutine->queue = queue;
  coroutine->previous = queue->last;
  coroutine->next = 0;
  if (queue->last)
    queue->last->next = coroutine;
  else
    queue->first = coroutine;
  queue->last = coroutine;
}

static void queue_leave(struct coroutine *coroutine)
{
  struct coroutine_queue *queue = coroutine->queue;
  if (!queue)
    return;
  if (coroutine->previous)
    coroutine->previous->next = coroutine->next;
  else
    queue->first = coroutine->next;
  if (coroutine->next)
    coroutine->next->previous = coroutine->previous;
  else
    queue->last = coroutine->previous;
  coroutine->queue = 0;
}

void coroutine_abort(const struct coroutine *coroutine, const char *problem)
{
  rouse_before_call = 0; // it would find the same problem again
  fprintf(2, "coroutine %s %s\n", coroutine->label.name, problem);
  exit(-1);
}

// An overflow that is still going on shows in sp, and one that is over shows in the canary.
static void stack_check(const struct coroutine *coroutine, uint64 sp)
{
  if (coroutine == &main_coroutine)
    return; // its stack has a guard page
  const uint64 *canary = (uint64 *)coroutine->label.bottom - CANARY_WORDS;
  int intact = sp >= coroutine->label.bottom;
  for (int i = 0; i < CANARY_WORDS; i++)
    intact &= canary[i] == CANARY;
  if (!intact)
    coroutine_abort(coroutine, "overflowed its stack");
}

long coroutine_park(struct coroutine_queue *queue, const char *waits_for)
{
  struct coroutine *self = coroutine_current;
  stack_check(self, (uint64)__builtin_frame_address(0));
  if (queue)
    queue_push(queue, self);
  self->state = COROUTINE_PARKED;
  self->waits_for = waits_for;
  context_switch(&self->context, &scheduler);
  return self->wake_result;
}

void coroutine_wake(struct coroutine *coroutine, long result)
{
  queue_leave(coroutine);
  coroutine->state = COROUTINE_READY;
  coroutine->waits_for = 0;
  coroutine->wake_result = result;
  queue_push(&ready, coroutine);
  ready_count++;
}

long coroutine_yield(void)
{
  struct coroutine *self = coroutine_current;
  stack_check(self, (uint64)__builtin_frame_address(0));
  coroutine_wake(self, 0);
  context_switch(&self->context, &scheduler);
  return self->cancelled ? -ECANCELED : 0;
}

void coroutine_free(struct coroutine *coroutine)
{
  if (coroutine->newer)
    coroutine->newer->older = coroutine->older;
  else
    coroutine_list = coroutine->older;
  if (coroutine->older)
    coroutine->older->newer = coroutine->newer;
  if (coroutine->memory)
    free(coroutine->memory);
}

static void coroutine_retire(struct coroutine *coroutine)
{
  stack_check(coroutine, coroutine->context.sp);
  if (coroutine == root)
    exit((int)coroutine->result);
  coroutines_alive--;
  tasks_recall(coroutine);
  if (coroutine->joiner)
    coroutine_wake(coroutine->joiner, 0);
  else if (coroutine->detached)
    coroutine_free(coroutine);
}

static void coroutine_resume(struct coroutine *coroutine)
{
  queue_leave(coroutine);
  ready_count--;
  coroutine->state = COROUTINE_RUNNING;
  coroutine_current = coroutine;
  context_switch(&scheduler, &coroutine->context);
  coroutine_current = 0;
  if (coroutine->state == COROUTINE_DONE)
    coroutine_retire(coroutine);
}

static void deadlock_report(void)
{
  fprintf(2, "deadlock: every coroutine waits for another\n");
  for (struct coroutine *each = coroutine_list; each; each = each->older) {
    if (each->state != COROUTINE_PARKED)
      continue;
    if (each->joined)
      fprintf(2, "  %s waits for %s to return\n", each->label.name, each->joined->label.name);
    else
      fprintf(2, "  %s waits for %s\n", each->label.name, each->waits_for);
  }
  exit(-1);
}

static void scheduler_run(void)
{
  coroutine_current = 0;
  for (;;) {
    // Those woken during a round wait for the next, so that they cannot keep the kernel's
    // results from the rest. The queue empties early only in a child after fork.
    for (long turns = ready_count; turns > 0 && ready.first; turns--)
      coroutine_resume(ready.first);
    tasks_submit();
    if (tasks_awaited > 0)
      tasks_collect(ready.first ? 0 : FOREVER);
    else if (!ready.first)
      deadlock_report();
  }
}

static void before_call(void)
{
  if (coroutine_current)
    stack_check(coroutine_current, (uint64)__builtin_frame_address(0));
  tasks_submit();
}

// A child has none of its parent's tasks, so only the coroutine that called fork goes on.
static void after_fork(void)
{
  for (struct coroutine *each = coroutine_list; each; each = each->older) {
    queue_leave(each);
    each->joiner = 0;
    each->loans = 0;
    if (each != coroutine_current && each->state != COROUTINE_DONE) {
      each->state = COROUTINE_DONE;
      each->result = -ECANCELED;
    }
  }
  root = coroutine_current;
  coroutines_alive = 1;
  ready_count = 0;
  tasks_forget();
}

static void coroutine_main(void)
{
  struct coroutine *self = coroutine_current;
  self->result = self->function(self->argument);
  self->state = COROUTINE_DONE;
  context_switch(&self->context, &scheduler);
}

void coroutine_start(struct coroutine *coroutine, void *bottom)
{
  uint64 *canary = (uint64 *)bottom - CANARY_WORDS;
  for (int i = 0; i < CANARY_WORDS; i++)
    canary[i] = CANARY;
  coroutine->label.magic = STACK_LABEL_MAGIC;
  coroutine->label.bottom = (uint64)bottom;
  coroutine->context.ra = (uint64)context_start;
  coroutine->context.sp = (uint64)coroutine;
  coroutine->context.tp = (uint64)&coroutine->label;
  coroutine->context.s[1] = (uint64)coroutine_main;

  coroutine->older = coroutine_list;
  coroutine_list->newer = coroutine;
  coroutine_list = coroutine;
  coroutines_alive++;
  rouse_before_call = before_call;
  rouse_after_fork = after_fork;
  coroutine_wake(coroutine, 0);
}
