// Interrupts go off before the swap and come back after the store. The other way round, a handler
// that wanted the lock could interrupt its holder, and spin for ever.
#include "sync/spinlock.h"

#include "arch/panic.h"

void spinlock_init(struct spinlock *lock, const char *name)
{
  lock->locked = 0;
  lock->holder = NULL;
  lock->name = name;
  debug_spinlock_init(lock);
}

void acquire(struct spinlock *lock)
{
  push_off();
  debug_acquiring(lock);
  // amoswap.w.aq. Pairs with the store in release: we see all that the last holder did.
  while (__atomic_exchange_n(&lock->locked, 1, __ATOMIC_ACQUIRE) != 0)
    debug_spinning(lock);
  relaxed_store(&lock->holder, this_hart());
  debug_acquired(lock);
}

void release(struct spinlock *lock)
{
  debug_releasing(lock);
  relaxed_store(&lock->holder, NULL);
  // Pairs with the swap in acquire: nothing done under the lock can be seen after this.
  __atomic_store_n(&lock->locked, 0, __ATOMIC_RELEASE);
  pop_off();
}

bool holding(const struct spinlock *lock)
{
  // A holder has interrupts off. With them on, this_hart could be stale before the comparison.
  return !interrupts_are_on() && relaxed_load(&lock->holder) == this_hart();
}

void push_off(void)
{
  bool were_on = interrupts_off();
  struct hart *hart = this_hart();

  if (hart->off_depth++ == 0)
    hart->were_on = were_on;
}

void pop_off(void)
{
  struct hart *hart = this_hart();

  debug_pop_off();
  if (--hart->off_depth == 0 && hart->were_on)
    interrupts_on();
}
