// A sleeper is a waiter like any other. Its waker is its thread's, and its node is on its stack.
#include "sched/sleep.h"

#include "arch/panic.h"
#include "sched/thread.h"

void sleep(struct channel *channel, struct spinlock *lock)
{
  struct waiter waiter = {.channel = NULL};

  assert(lock == channel->lock);
  debug_may_sleep("sleep", lock);
  channel_register(channel, &waiter, &current_thread()->waker);
  thread_block(channel, lock);
  acquire(lock);
  channel_unregister(&waiter);
}
