// Waiting for a task is itself a future, so that a deadline and a kill need nothing of their own.
#include "async/spawned.h"

#include "mm/slab.h"
#include "sched/timer.h"

struct await {
  struct kfuture future;
  struct executor *executor;
  struct task *task;
  int64 deadline;
  bool ignores_kill;
  struct timer timer;
};

static bool is_done(const struct executor *executor, const struct task *task)
{
  return task ? task->future->result != PENDING : !list_empty(&executor->finished);
}

static int64 await_poll(struct kfuture *future, struct context *context)
{
  struct await *await = container_of(future, struct await, future);
  bool timed = await->deadline != FOREVER;
  int64 result = PENDING;

  if (is_done(await->executor, await->task))
    result = 0;
  else if (future->cancelled && !await->ignores_kill)
    result = -ECANCELED;
  else if (timed && timer_poll(&await->timer, await->deadline, context->waker))
    result = -ETIMEDOUT;

  // Only the owner finishes tasks, and it is here, so no lock is needed to test and register.
  await->executor->awaiter = result == PENDING ? context->waker : NULL;
  if (result == PENDING)
    debug_registered(context->waker, "finished tasks");
  else if (timed)
    timer_stop(&await->timer);
  return result;
}

static const struct future_type await_type = {.name = "await", .poll = await_poll};

static HOT APART bool await_run(struct await *await)
{
  future_init(&await->future, &await_type);
  await->timer.waker = NULL;
  return block_on(await->executor, &await->future) == 0;
}

bool task_await(struct executor *executor, struct task *task, int64 deadline)
{
  struct await await;

  if (is_done(executor, task))
    return true;
  await.executor = executor;
  await.task = task;
  await.deadline = deadline;
  await.ignores_kill = false;
  return await_run(&await);
}

int task_admit(struct executor *executor, struct task *task)
{
  int error = handles_add(&executor->handles, task);

  if (!error)
    relaxed_add(&executor->task_count, 1);
  return error;
}

void task_withdraw(struct executor *executor, struct task *task)
{
  handles_remove(&executor->handles, task);
  relaxed_add(&executor->task_count, -1);
}

void tree_free(struct executor *executor, struct kfuture *root, void *allocation, bool delivered)
{
  uint64 nodes = future_collect(root, delivered);

  if (allocation == task_in_front_of(root)) // only a task's nodes are counted
    relaxed_add(&executor->future_count, -nodes);
  if (allocation)
    slab_free(allocation);
}

void task_collect(struct task *task, bool delivered)
{
  assert(task->state == TASK_DONE);
  list_remove(&task->link);
  task_withdraw(task->executor, task);
  tree_free(task->executor, task->future, task, delivered);
}

void tasks_end_all(struct executor *executor)
{
  struct handles *handles = &executor->handles;

  for (uint64 slot = 0; slot < handles->used; slot++)
    if (handles_at(handles, slot))
      task_cancel(handles_at(handles, slot));
  while (handles->live > 0) {
    struct await await = {.executor = executor, .deadline = FOREVER, .ignores_kill = true};
    await_run(&await);
    task_collect(container_of(executor->finished.next, struct task, link), false);
  }
}
