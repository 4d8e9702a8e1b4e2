// Staging buffers, in which futures hand the workers their bytes. There are a few, fixed at boot,
// so a write that has been accepted can never fail for want of memory. It waits in line instead.
#pragma once

#include "sync/channel.h"

void staging_init(void);

// A buffer of WRITE_PIECE bytes. Or null, and then waiter is in the line and waker will be woken.
// The buffer must go to a job or be given back in the same poll, so that no process can keep one.
MUST_USE void *staging_poll(struct waiter *waiter, struct waker *waker);

void staging_give_back(void *buffer);
void staging_give_up(struct waiter *waiter); // leaves the line, if in it
