// The lock-order checker: it reports two orders that could deadlock, whether or not they did.
#pragma once

#include "debug/held.h"

// For each class, the classes that have been acquired straight after it. Read without a lock.
extern uint64 order_followers[MAX_LOCK_CLASSES];

// Records that wanted is being acquired under held, and reports it if that breaks the order.
void order_add(const struct lock_debug *held, const struct lock_debug *wanted);

static inline void order_check(const struct lock_debug *held, const struct lock_debug *wanted)
{
  if (!(relaxed_load(&order_followers[held->class]) >> wanted->class & 1))
    order_add(held, wanted);
}

// The newest is enough: each of the others already has a path to it.
static inline void order_check_spinlock(const struct lock_debug *wanted)
{
  const struct lock_debug *held = this_hart_debug()->held;

  if (held)
    order_check(held, wanted);
}

// Here it is not, since a sleep-lock that was only tried has no edge to it.
static inline void order_check_sleeplock(const struct lock_debug *held,
                                         const struct lock_debug *wanted)
{
  for (; held; held = held->below)
    order_check(held, wanted);
}
