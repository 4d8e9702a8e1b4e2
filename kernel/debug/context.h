// The context rules: what may be done with which locks held, in an interrupt, and in a poll.
//
// Each test is inline and short; context.c has the reports. With interrupts on, a thread may move
// between harts at any moment, so a hart's state is looked at only when they are off.
#pragma once

#include "async/executor.h"
#include "debug/held.h"
#include "sched/sleeplock.h"
#include "sched/thread.h"

_Noreturn void context_report_release(struct spinlock *lock);
_Noreturn void context_report_sleeplock_release(struct sleeplock *lock);
_Noreturn void context_report_interrupts_on(void);
_Noreturn void context_report_pop_off(void);
_Noreturn void context_report_sleep(const char *what, struct spinlock *released);
_Noreturn void context_report_switch(void);
_Noreturn void context_report_pending(const struct kfuture *future);
_Noreturn void context_report_user(void);

static inline void context_acquired(struct spinlock *lock)
{
  struct hart_debug *hart = this_hart_debug();

  relaxed_store(&hart->wanted, NULL);
  held_push(&hart->held, &lock->debug);
}

// The common case of context_releasing. Returns false, having done nothing, in any other.
static inline bool context_release_newest(struct spinlock *lock)
{
  struct hart_debug *hart = this_hart_debug();

  if (interrupts_are_on() || hart->held != &lock->debug)
    return false;
  hart->held = lock->debug.below;
  return true;
}

static inline void context_releasing(struct spinlock *lock)
{
  if (interrupts_are_on() || !held_remove(&this_hart_debug()->held, &lock->debug))
    context_report_release(lock);
}

static inline bool context_may_pop_off(void)
{
  int depth = this_hart()->off_depth;

  return !interrupts_are_on() && (depth > 1 || (depth == 1 && !this_hart_debug()->held));
}

static inline void context_sleeplock_acquired(struct sleeplock *lock)
{
  held_push(&current_thread()->debug.held, &lock->debug);
}

static inline void context_sleeplock_releasing(struct sleeplock *lock)
{
  if (!held_remove(&current_thread()->debug.held, &lock->debug))
    context_report_sleeplock_release(lock);
}

static inline void context_may_sleep(const char *what, struct spinlock *released)
{
  if (current_thread()->debug.task ||
      (!interrupts_are_on() &&
       (this_hart()->off_depth > (released != NULL) || this_hart_debug()->in_interrupt)))
    context_report_sleep(what, released);
}

static inline void context_switching(void)
{
  if (this_hart()->off_depth != 1) // the run queue's lock
    context_report_switch();
}

static inline void context_interrupt_begin(void)
{
  this_hart_debug()->in_interrupt = true;
  if (this_hart()->off_depth > 0)
    context_report_interrupts_on();
}

static inline void context_interrupt_end(void)
{
  this_hart_debug()->in_interrupt = false;
}

static inline void context_entering_user(void)
{
  if (this_hart()->off_depth > 0 || current_thread()->debug.held)
    context_report_user();
}

// task is null when the poll is over.
static inline void context_task_polling(struct task *task)
{
  current_thread()->debug.task = task;
}

// Polls nest, so "has it arranged a wake?" is a stack of bits, with the innermost poll's lowest.
static inline void context_future_polling(void)
{
  current_thread()->debug.wakes_arranged <<= 1;
}

static inline void context_registered(const struct waker *waker)
{
  struct thread_debug *thread = &current_thread()->debug;

  if (thread->task && waker == &thread->task->waker)
    thread->wakes_arranged |= 1;
}

// A poll may also wake its own task, to be polled again after the others.
static inline void context_task_woken(const struct task *task)
{
  if (task == current_thread()->debug.task && !this_hart_debug()->in_interrupt)
    current_thread()->debug.wakes_arranged |= 1;
}

static inline void context_future_polled(const struct kfuture *future)
{
  struct thread_debug *thread = &current_thread()->debug;
  uint64 arranged = thread->wakes_arranged;

  thread->wakes_arranged = arranged >> 1;
  if (future->result != PENDING)
    return;
  if (!(arranged & 1) || thread->held || (!interrupts_are_on() && this_hart_debug()->held))
    context_report_pending(future);
  thread->wakes_arranged |= 1; // a pending child's wake is its parent's too
}
