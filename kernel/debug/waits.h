// Ctrl-T: who waits for what, who holds it, and since when.
#pragma once

#include "arch/clock.h"
#include "sched/thread.h"

void waits_init(void);

static inline void waits_switching(struct thread *from)
{
  from->debug.stopped_at = clock_now();
}
