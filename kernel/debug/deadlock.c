// Whoever starts to wait follows the chain of waiters and holders, to see if it comes back. The
// difficulty is that the others are running: each search is arranged so that what it has read
// cannot have changed since.
#include "debug/deadlock.h"

#include "arch/panic.h"
#include "sched/sleeplock.h"
#include "sched/thread.h"

#define SPINS_PER_SEARCH 256

// Whether a hart that cannot move until we do holds the lock that we want, or holds up a hart that
// does. Searching from our end, every list that we read belongs to a hart already known to be
// stuck.
static bool blocks_us(const struct hart_debug *stuck, const struct hart_debug *us)
{
  for (const struct lock_debug *lock = stuck->held; lock; lock = lock->below) {
    if (lock == &us->wanted->debug)
      return true;
    for (int i = 0; i < hart_count; i++) {
      const struct hart_debug *other = &harts[i].debug;
      // Pairs with the store in deadlock_spinning.
      const struct spinlock *wanted = __atomic_load_n(&other->wanted, __ATOMIC_ACQUIRE);
      if (wanted && &wanted->debug == lock && blocks_us(other, us))
        return true;
    }
  }
  return false;
}

static _Noreturn void again_report(const char *kind, const struct lock_debug *lock)
{
  panic_begin("acquiring %s \"%s\" again, first taken in %s", kind, lock_name(lock),
              lock_taker(lock));
  print_unlocked("  rule: locks are not recursive, so it would wait for itself\n");
  here_print();
  report_end();
}

static _Noreturn void spinning_report(void)
{
  const struct hart *hart = this_hart();

  panic_begin("deadlock: harts are spinning in a cycle");
  do {
    const struct hart_debug *waiter = &hart->debug;
    const struct spinlock *lock = waiter->wanted;
    print_unlocked("  hart %d, ", hart->index);
    thread_print(hart->thread);
    print_unlocked(", waits for \"%s\", which hart %d took in %s:\n", lock_name(&lock->debug),
                   lock->holder->index, lock_taker(&lock->debug));
    frames_print(waiter->wanted_frame);
    hart = lock->holder;
  } while (hart != this_hart());
  report_end();
}

void deadlock_spinning(struct spinlock *lock, uint64 frame)
{
  struct hart_debug *us = this_hart_debug();

  if (!us->wanted) {
    if (relaxed_load(&lock->holder) == this_hart())
      again_report("spinlock", &lock->debug);
    us->wanted_frame = frame;
    __atomic_store_n(&us->wanted, lock, __ATOMIC_RELEASE); // publishes what we hold, too
  }
  if (++us->spins % SPINS_PER_SEARCH != 0)
    return;
  panic_check(); // with interrupts off, nothing else would stop this hart
  if (blocks_us(us, us))
    spinning_report();
}

static _Noreturn void sleeping_report(void)
{
  const struct thread *thread = current_thread();

  panic_begin("deadlock: threads are sleeping in a cycle");
  do {
    const struct sleeplock *lock = thread->debug.wanted;
    print_unlocked("  ");
    thread_print(thread);
    print_unlocked(" waits for \"%s\", which ", lock_name(&lock->debug));
    thread_print(lock->holder);
    print_unlocked(" took in %s:\n", lock_taker(&lock->debug));
    frames_print(thread->debug.blocked_frame);
    thread = lock->holder;
  } while (thread != current_thread());
  report_end();
}

// A blocked thread needs the checkers' lock before it can release anything, so while we have that
// lock the chain stands still.
void deadlock_blocking(uint64 frame)
{
  struct thread *us = current_thread(), *waiter = us;

  if (us->debug.wanted->holder == us)
    again_report("sleep-lock", &us->debug.wanted->debug);
  bool were_on = checkers_lock();
  us->debug.blocked_frame = ((const uint64 *)frame)[-2]; // acquiresleep's, which lasts
  while (waiter && waiter->debug.blocked_frame) {
    struct thread *holder = relaxed_load(&waiter->debug.wanted->holder);
    if (holder == us)
      sleeping_report();
    waiter = holder == waiter ? NULL : holder; // it has just got the lock, and is about to say so
  }
  checkers_unlock(were_on);
}

void deadlock_unblocked(void)
{
  bool were_on = checkers_lock();

  current_thread()->debug.blocked_frame = 0;
  checkers_unlock(were_on);
}
