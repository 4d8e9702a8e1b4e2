// Clears the holder after the release, by when it may be the next hart.
// loses holder: holding is false
// in: kernel/sync/spinlock.c
void release(struct spinlock *lock)
{
  debug_releasing(lock);
  __atomic_store_n(&lock->locked, 0, __ATOMIC_RELEASE);
  relaxed_store(&lock->holder, NULL);
  pop_off();
}
