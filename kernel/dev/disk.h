// The disk: numbered blocks of DISK_BLOCK_SIZE bytes, on a virtio device or else in RAM.
//
// Requests finish in any order. A write that has finished may still be lost with the power, until
// a flush that was submitted after it has finished too.
#pragma once

#include "disk_format.h"
#include "lib/list.h"

enum disk_operation {
  DISK_READ,
  DISK_WRITE,
  DISK_FLUSH,
};

struct disk_request { // the disk's, from disk_submit until done is called
  enum disk_operation operation;
  uint32 block; // below disk_size; 0 for a flush
  void *data;   // in the direct map

  // Called with no spinlock held, in an interrupt or before disk_submit returns. It must not sleep.
  void (*done)(struct disk_request *);
  int error;        // for done: 0 or -EIO
  struct list link; // the driver's
};

// Returns null, or why there is no disk to use. Only before the other harts start.
MUST_USE const char *disk_init(void);

uint64 disk_size(void); // in blocks

// Never sleeps or refuses, however many are waiting. No spinlock may be held.
void disk_submit(struct disk_request *request);

// Submits them all, with a done of its own, and sleeps until all have finished. 0 or -EIO.
// One caller at a time.
MUST_USE int disk_run(struct disk_request *requests, uint32 count);
