// The futures that need no file and no other future: READY, YIELD, DELAY and DELAY_UNTIL.
#pragma once

#include "async/kfuture.h"
#include "sched/timer.h"

struct ready {
  struct kfuture future;
  int64 value;
};

struct delay {
  struct kfuture future;
  int64 time; // the deadline; but for delay_type, until its first poll, the delay
  struct timer timer;
};

extern const struct future_type ready_type, yield_type, delay_type, delay_until_type;
