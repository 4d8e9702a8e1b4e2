// Walks the line by hand, and tests the sleep-lock in the middle of the loop.
// in: kernel/sched/sleep.c
void sleep(struct channel *channel, struct spinlock *lock)
{
  struct waiter me = {};
  struct thread *self = current_thread();

  channel_register(channel, &me, &self->waker);
  thread_block(channel, channel->lock);
  acquire(channel->lock);
  channel_unregister(&me);
}
// in: kernel/sync/channel.c
void wakeup(struct channel *channel)
{
  for (struct list *at = channel->waiters.next; at != &channel->waiters; at = at->next)
    wake(container_of(at, struct waiter, link)->waker);
}

void wakeup_first(struct channel *channel)
{
  if (!list_empty(&channel->waiters))
    waiter_wake(channel_first(channel));
}
// in: kernel/sched/sleeplock.c
void acquiresleep(struct sleeplock *lock)
{
  debug_sleeplock_acquiring(lock);
  for (acquire(&lock->guard);; sleep(&lock->released, &lock->guard)) {
    if (lock->holder == NULL) {
      lock->holder = current_thread();
      break;
    }
  }
  release(&lock->guard);
  debug_sleeplock_acquired(lock);
}

void releasesleep(struct sleeplock *lock)
{
  debug_sleeplock_releasing(lock);
  acquire(&lock->guard);
  wakeup(&lock->released);
  lock->holder = NULL;
  release(&lock->guard);
}
