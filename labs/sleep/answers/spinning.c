// Never sleeps: the caller's loop spins.
// loses no-spinning: must sleep|spinning
// in: kernel/sched/sleep.c
void sleep(struct channel *channel, struct spinlock *lock)
{
  release(lock);
  thread_yield();
  acquire(lock);
}
