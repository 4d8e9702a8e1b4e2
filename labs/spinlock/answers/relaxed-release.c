// No ordering on release: what was done under the lock may be seen after it is free.
// loses ordering: data race
// in: kernel/sync/spinlock.c
void release(struct spinlock *lock)
{
  debug_releasing(lock);
  relaxed_store(&lock->holder, NULL);
  __atomic_store_n(&lock->locked, 0, __ATOMIC_RELAXED);
  pop_off();
}
