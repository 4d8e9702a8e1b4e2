// The ops: each turns a program's description of a future into a kfuture, not yet started.
// To add one, give it a number in future.h, declare it here and list it in ops.c's table.
#pragma once

#include "proc/process.h"

struct room { // for a root that lives no longer than its call, and so need not be allocated
  uint64 words[16];
};

struct spawner { // the state of building one tree
  struct process *process;
  struct room *room;     // for the next node, if it fits: only ever the root
  size_t prefix;         // bytes to leave in front of the next node: the root's task
  struct kfuture **link; // where the next node goes
  uint64 nodes, level;
};

// Checks its arguments, calls spawner_add once and fills in the node. Returns 0 or a negated error
// code. If it fails after spawner_add, the node gets its release and collect as it stands.
typedef int op_builder(struct spawner *spawner, const int64 arg[]);

// Adds a node of type->size bytes to the tree, zeros after its kfuture. Null if memory has run out.
MUST_USE void *spawner_add(struct spawner *spawner, const struct future_type *type);

// The same, but the zeros begin after raw_size bytes, which the caller is about to fill anyway.
MUST_USE void *spawner_add_raw(struct spawner *spawner, const struct future_type *type,
                               size_t raw_size);

// Builds the tree that a description stands for, and counts its nodes against the process's limit.
// The root goes in room, or is allocated if it does not fit; with no room, it is allocated behind a
// struct task. A refusal has no effect.
MUST_USE int tree_build(struct process *process, const struct future *description,
                        struct room *room, struct kfuture **root);

// What tree_build allocated for a root, or null.
void *tree_allocation(struct kfuture *root, const struct room *room);

// Undoes tree_build, for a tree that has not been polled.
void tree_discard(struct process *process, struct kfuture *root, const struct room *room);

// path_calls.c
op_builder op_open, op_sync;

// file_calls.c
op_builder op_read, op_write, op_pread, op_pwrite, op_notified, op_notify;

// process_calls.c
op_builder op_wait;
