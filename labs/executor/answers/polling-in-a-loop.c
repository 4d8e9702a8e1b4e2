// Queues every pending task again, woken or not.
// loses idle: polled without a wake
// in: kernel/async/executor.c
static void task_after_pending(struct task *task)
{
  task_enqueue(task);
}
