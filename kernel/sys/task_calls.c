// The calls that spawn, await and cancel tasks.
#include "async/combinator.h"
#include "async/spawned.h"
#include "mm/user.h"
#include "sync/printf.h"
#include "sys/calls.h"
#include "sys/ops.h"

// Spawns the future at address. Unless handle_address is null, first stores the handle there.
static inline int64 spawn(struct process *process, uint64 address, const uint64 *handle_address)
{
  struct executor *executor = &process->executor;
  struct future description;
  struct kfuture *root;
  int error = user_read_words(&process->space, &description, address, sizeof description);

  if (!error)
    error = tree_build(process, &description, NULL, &root);
  if (error)
    return error;

  struct task *task = task_in_front_of(root);
  error = task_admit(executor, task);
  if (!error && handle_address) {
    error = user_write_words(&process->space, *handle_address, &task->handle, sizeof task->handle);
    if (error)
      task_withdraw(executor, task);
  }
  if (error) {
    tree_discard(process, root, NULL);
    return error;
  }
  task->tag = description.tag;
  task_start(task, executor, root);
  return task->handle;
}

HOT int64 sys_spawn(struct process *process, const int64 arg[])
{
  return spawn(process, arg[0], NULL);
}

HOT int64 sys_spawn_many(struct process *process, const int64 arg[])
{
  uint64 address = arg[0], handle_address = arg[2];
  int64 count = arg[1];

  if (count < 0)
    return -EINVAL;
  for (int64 i = 0; i < count; i++) {
    int64 handle = spawn(process, address, &handle_address);
    if (handle < 0)
      return i > 0 ? i : handle;
    address += sizeof(struct future);
    handle_address += sizeof handle;
  }
  return count;
}

static APART void children_deliver(struct process *process, const struct kfuture *root)
{
  if (combinator_store_results(root, &process->space) < 0) {
    printf("pid %d (%s) killed: cannot store results in a future's array of children\n",
           process->pid, process->name);
    executor_kill(&process->executor);
  }
}

// Hands the program a finished tree's results: its children's now, and its own by returning it.
static int64 tree_deliver(struct process *process, const struct kfuture *root)
{
  if (root->child)
    children_deliver(process, root);
  return root->result;
}

static inline int64 task_deliver(struct process *process, struct task *task)
{
  int64 result = tree_deliver(process, task->future);

  task_collect(task, true);
  return result;
}

HOT int64 sys_block_on(struct process *process, const int64 arg[])
{
  struct future description;
  struct kfuture *root;
  struct room room;
  int error = user_read_words(&process->space, &description, arg[0], sizeof description);

  if (!error)
    error = tree_build(process, &description, &room, &root);
  if (error)
    return error;
  block_on(&process->executor, root);

  int64 result = tree_deliver(process, root);
  tree_free(&process->executor, root, tree_allocation(root, &room), true);
  return result;
}

HOT int64 sys_await_until(struct process *process, const int64 arg[])
{
  struct task *task = handles_find(&process->executor.handles, arg[0]);

  if (!task)
    return -ENOTASK;
  return task_await(&process->executor, task, arg[1]) ? task_deliver(process, task) : -EPENDING;
}

int64 sys_cancel(struct process *process, const int64 arg[])
{
  struct task *task = handles_find(&process->executor.handles, arg[0]);

  if (!task)
    return -ENOTASK;
  task_cancel(task);
  return task_await(&process->executor, task, FOREVER) ? task_deliver(process, task) : -EPENDING;
}

HOT int64 sys_await_any(struct process *process, const int64 arg[])
{
  struct executor *executor = &process->executor;
  uint64 address = arg[0];
  int64 count = 0, limit = arg[1];

  if (limit < 1)
    return -EINVAL;
  if (executor->handles.live == 0)
    return -ENOTASK;
  if (!task_await(executor, NULL, arg[2]))
    return -EPENDING;
  for (; count < limit && !list_empty(&executor->finished); count++) {
    struct task *task = container_of(executor->finished.next, struct task, link);
    struct completion completion = {task->handle, task->future->result, task->tag};
    if (user_write_words(&process->space, address, &completion, sizeof completion) < 0)
      return count > 0 ? count : -EFAULT;
    task_deliver(process, task);
    address += sizeof completion;
  }
  return count;
}
