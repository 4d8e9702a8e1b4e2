// A process's table from handles to tasks. Only the process touches it.
//
// A handle is a slot number under a serial number that the whole kernel shares, so it is found at
// once and never comes again, in any process.
#pragma once

#include "arch/layout.h"
#include "lib/base.h"

struct task;

union handle_slot {
  struct task *task;
  uint64 next_free; // twice the next free slot's number, plus 1 to tell it from a pointer
};

#define SLOTS_PER_PAGE (PAGE_SIZE / sizeof(union handle_slot))

struct handles { // all zeros to begin with
  uint64 live;
  uint64 used;       // slots from here up have never been handed out
  uint64 first_free; // among those below, if live < used
  union handle_slot *pages[MAX_FUTURES / SLOTS_PER_PAGE];
  union handle_slot first_page[SLOTS_PER_PAGE]; // so that a few tasks need no page
};

// Sets task->handle. 0 or -ENOMEM. Fewer than MAX_FUTURES must be live.
MUST_USE int handles_add(struct handles *handles, struct task *task);
void handles_remove(struct handles *handles, struct task *task);
struct task *handles_find(const struct handles *handles, int64 handle);

// The task in a slot below handles->used, or null.
struct task *handles_at(const struct handles *handles, uint64 slot);
