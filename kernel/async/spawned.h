// The life of a spawned task after it starts: awaited, then collected. All for the owner.
//
// A spawned task is one slab object, a struct task with its root future right behind it.
#pragma once

#include "async/executor.h"

static inline struct task *task_in_front_of(struct kfuture *root)
{
  return (struct task *)root - 1;
}

// Gives a task, not yet started, a handle. 0 or -ENOMEM.
MUST_USE int task_admit(struct executor *executor, struct task *task);
void task_withdraw(struct executor *executor, struct task *task); // undoes that

// Waits until task is done or, with null, until any is. Returns whether that happened before the
// deadline or a kill.
MUST_USE bool task_await(struct executor *executor, struct task *task, int64 deadline);

// Frees a task that is done, and its handle.
void task_collect(struct task *task, bool delivered);

// Collects a released tree and frees it, the root's allocation last if it has one.
void tree_free(struct executor *executor, struct kfuture *root, void *allocation, bool delivered);

// Cancels every task, waits for it even if killed, and discards its result. For exit and exec.
void tasks_end_all(struct executor *executor);
