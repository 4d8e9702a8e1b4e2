// Finds real deadlocks, as cycles of holders and waiters. Time plays no part.
#pragma once

#include "debug/held.h"
#include "sched/thread.h"

// On each failed try for a spinlock. frame is that of acquire.
void deadlock_spinning(struct spinlock *lock, uint64 frame);

// Before each sleep for the sleep-lock that this thread wants. frame is that of sleep.
void deadlock_blocking(uint64 frame);

// When a thread that has blocked gets its sleep-lock.
void deadlock_unblocked(void);

static inline void deadlock_wanting(struct sleeplock *lock)
{
  current_thread()->debug.wanted = lock;
}

static inline void deadlock_may_sleep(void)
{
  if (current_thread()->debug.wanted)
    deadlock_blocking(hooked_frame());
}

static inline void deadlock_got(void)
{
  if (current_thread()->debug.blocked_frame)
    deadlock_unblocked();
  current_thread()->debug.wanted = NULL;
}
