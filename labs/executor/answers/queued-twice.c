// Queues a task that is on the queue already.
// loses wake-twice: TASK_QUEUED|queued twice
// in: kernel/async/executor.c
static void task_wake(struct waker *waker)
{
  struct task *task = container_of(waker, struct task, waker);

  acquire(&task->executor->lock);
  if (task->state == TASK_IDLE || task->state == TASK_QUEUED)
    task_enqueue(task);
  else if (task->state == TASK_RUNNING)
    task->state = TASK_WOKEN;
  release(&task->executor->lock);
}
