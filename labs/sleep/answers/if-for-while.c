// Takes the sleep-lock after one wakeup, without looking again.
// loses sleeplock: two threads hold
// in: kernel/sched/sleeplock.c
void acquiresleep(struct sleeplock *lock)
{
  debug_sleeplock_acquiring(lock);
  acquire(&lock->guard);
  if (lock->holder)
    sleep(&lock->released, &lock->guard);
  lock->holder = current_thread();
  release(&lock->guard);
  debug_sleeplock_acquired(lock);
}
