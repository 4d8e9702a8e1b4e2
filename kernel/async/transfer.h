// What every future that moves bytes between a file and a program's buffer begins with.
#pragma once

#include "async/kfuture.h"
#include "sync/channel.h"

struct file;

struct transfer {
  struct kfuture future;
  struct file *file; // held until release
  uint64 address;    // of the program's buffer
  int64 length;
  int64 done;
  struct waiter waiter; // its place in the file's line
};

struct positioned_transfer { // PREAD and PWRITE
  struct transfer transfer;
  int64 offset;
};

// The result of a transfer that ends early: the count so far wins over the error.
static inline int64 transfer_result(const struct transfer *transfer, int error)
{
  return transfer->done > 0 ? transfer->done : error;
}

static inline const char *transfer_waits_for(const struct kfuture *future)
{
  return waiter_channel_name(&container_of(future, struct transfer, future)->waiter);
}
