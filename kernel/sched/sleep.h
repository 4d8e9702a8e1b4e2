// Sleeping on a channel: what a thread does where a future would return PENDING.
#pragma once

#include "sync/channel.h"

// Releases lock, which is the channel's and the only spinlock held, sleeps until a wakeup, and
// acquires it again. The condition may be false again by then, so call this in a loop.
// A kill does not end it: a wait that has no bound must be a future, run by block_on.
void sleep(struct channel *channel, struct spinlock *lock);
