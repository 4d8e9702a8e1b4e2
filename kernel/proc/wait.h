// WAIT: the future behind wait.
#pragma once

#include "proc/process.h"

#define ANY_CHILD (-1)

struct wait {
  struct kfuture future;
  struct process *parent;
  int64 pid;             // or ANY_CHILD
  uint64 status_address; // or 0
  struct waiter waiter;
};

extern const struct future_type wait_type;
