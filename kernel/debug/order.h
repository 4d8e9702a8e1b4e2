// The lock-order checker: it reports two orders that could deadlock, whether or not they did.
#pragma once

#include "debug/held.h"

// For each class, the classes that have been acquired straight after it. Read without a lock.
extern uint64 order_followers[MAX_LOCK_CLASSES];

// Records that wanted is being acquired under held, and reports it if that breaks the order.
void order_add(const struct lock_debug *held, const struct lock_debug *wanted);

// held may be null.
static inline bool order_is_known(const struct lock_debug *held, const struct lock_debug *wanted)
{
  return !held || relaxed_load(&order_followers[held->class]) >> wanted->class & 1;
}

// Of the spinlocks held, the newest is enough: each of the others already has a path to it.
static inline void order_check(const struct lock_debug *held, const struct lock_debug *wanted)
{
  if (!order_is_known(held, wanted))
    order_add(held, wanted);
}

// Here it is not, since a sleep-lock that was only tried has no edge to it.
static inline void order_check_sleeplock(const struct lock_debug *held,
                                         const struct lock_debug *wanted)
{
  for (; held; held = held->below)
    order_check(held, wanted);
}
