// Spawning and collecting many tasks at once, for the workloads that only Rouse runs.
#pragma once

#include "user/bench/bench.h"

struct batch {
  struct future *futures;
  long *handles;
  struct completion *completions;
};

extern struct batch batch;

// Makes room in batch for one round of the workload.
void batch_take(void);

// Field by field, since assigning a whole struct may call memset.
static inline void future_set(struct future *future, int op, long first, long second, long third)
{
  future->op = op;
  future->flags = 0;
  future->arg[0] = first;
  future->arg[1] = second;
  future->arg[2] = third;
  future->arg[3] = 0;
  future->tag = 0;
}

static inline void batch_spawn(long n)
{
  REQUIRE(call_spawn_many(batch.futures, n, batch.handles) == n);
}

// Collects n tasks, each of which must have this result.
void batch_collect(long n, long result);
