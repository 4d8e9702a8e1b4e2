// The ops: each turns a program's description of a future into a kfuture, not yet started.
// To add one, give it a number in future.h, declare it here and list it in ops.c's table.
#pragma once

#include "proc/process.h"

struct spawner { // the state of building one tree
  struct process *process;
  size_t prefix;         // bytes to leave in front of the next node: the root's task
  struct kfuture **link; // where the next node goes
  uint64 nodes, level;
};

// Checks its arguments, calls spawner_add once and fills in the node. Returns 0 or a negated error
// code. If it fails after spawner_add, the node gets its release and collect as it stands.
typedef int future_op(struct spawner *spawner, const int64 arg[]);

// Adds a node of type->size bytes to the tree, zeros after its kfuture. Null if memory has run out.
MUST_USE void *spawner_add(struct spawner *spawner, const struct future_type *type);

// Builds the tree that a description stands for, in *root, with prefix bytes allocated in front of
// the root. Counts its nodes against the process's limit. A refusal has no effect.
MUST_USE int tree_build(struct process *process, const struct future *description, size_t prefix,
                        struct kfuture **root);

// Undoes tree_build, for a tree that has not been polled.
void tree_discard(struct process *process, struct kfuture *root, size_t prefix);

// path_calls.c
future_op op_open, op_sync;

// file_calls.c
future_op op_read, op_write, op_pread, op_pwrite, op_notified, op_notify;

// process_calls.c
future_op op_wait;
