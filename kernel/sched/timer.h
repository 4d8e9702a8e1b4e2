// Timers: wakers that wait for a deadline. There is no tick; the earliest sets the interrupt.
#pragma once

#include "lib/heap.h"
#include "sync/waker.h"

struct timer {           // all zeros to begin with; guarded by the timers' lock
  struct heap_node node; // its key is the deadline
  struct waker *waker;   // null unless pending
};

void timers_init(void);

// Returns true, leaving timer idle, if the deadline has come. Otherwise waker will be woken when
// it does. The deadline must stay the same while the timer is pending.
MUST_USE bool timer_poll(struct timer *timer, int64 deadline, struct waker *waker);

// Leaves timer idle, whether or not it was pending.
void timer_stop(struct timer *timer);

// Sleeps until the deadline. For kernel threads: a kill does not end it.
void timer_sleep_until(int64 deadline);

// For the timer interrupt: wakes what is due, in deadline order. Asks for the next interrupt.
void timers_expire(int64 now);
