// Lock statistics, by class. The counts are always kept; holds are timed only on request.
#pragma once

#include "arch/clock.h"
#include "debug/held.h"
#include "sched/thread.h"

struct lock_counts { // one hart's, so that counting needs no atomics; others read them, for display
  uint64 acquired, contended, handovers;
  int64 held_ns, longest_ns;
  uint64 unused[3]; // makes finding one a shift
};

extern struct lock_counts lock_counts[MAX_HARTS][MAX_LOCK_CLASSES];
extern int lockstat_timers; // atomic; how many threads want holds timed

void lockstat_hold_ended(struct lock_debug *lock);
void lockstat_sleeplock_acquired(struct lock_debug *lock);
void lockstat_sleeplock_releasing(struct lock_debug *lock);
void lockstat_timer_leaving(struct thread *thread);

// Interrupts must be off.
static inline struct lock_counts *lockstat_counts(const struct lock_debug *lock)
{
  return &lock_counts[this_hart()->index][lock->class];
}

static inline void lockstat_acquired(struct lock_debug *lock)
{
  int hart = this_hart()->index;
  struct lock_counts *counts = &lock_counts[hart][lock->class];

  counts->acquired++;
  if (lock->last_hart != hart + 1) {
    counts->handovers += lock->last_hart != 0;
    lock->last_hart = hart + 1;
  }
}

static inline void lockstat_hold_begun(struct lock_debug *lock)
{
  if (relaxed_load(&lockstat_timers))
    lock->since = clock_now();
}

// Before deadlock_spinning, which sets wanted.
static inline void lockstat_spinning(const struct lock_debug *lock)
{
  if (!this_hart_debug()->wanted)
    lockstat_counts(lock)->contended++;
}

static inline void lockstat_releasing(struct lock_debug *lock)
{
  if (lock->since)
    lockstat_hold_ended(lock);
}

static inline void lockstat_switching(struct thread *from)
{
  if (from->debug.times_holds)
    lockstat_timer_leaving(from);
}
