// Ignores a wake that comes during a poll.
// loses wake-during-poll: lost wakeup
// in: kernel/async/executor.c
static void task_wake(struct waker *waker)
{
  struct task *task = container_of(waker, struct task, waker);

  acquire(&task->executor->lock);
  if (task->state == TASK_IDLE)
    task_enqueue(task);
  release(&task->executor->lock);
}
