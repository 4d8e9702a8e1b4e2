// The table of ops, and the building of a whole tree before any of it is polled.
#include "sys/ops.h"

#include "async/combinator.h"
#include "async/simple.h"
#include "async/spawned.h"
#include "mm/slab.h"
#include "mm/user.h"

static int node_build(struct spawner *spawner, const struct future *description);

void *spawner_add_raw(struct spawner *spawner, const struct future_type *type, size_t raw_size)
{
  bool has_room = spawner->room && type->size <= sizeof *spawner->room;
  char *allocation = has_room ? (char *)spawner->room : slab_alloc(spawner->prefix + type->size);

  if (!allocation)
    return NULL;

  struct kfuture *future = (struct kfuture *)(allocation + spawner->prefix);
  future_init(future, type);
  for (size_t at = raw_size; at < type->size; at += sizeof(uint64))
    *(uint64 *)((char *)future + at) = 0;
  *spawner->link = future;
  spawner->nodes++;
  return future;
}

void *spawner_add(struct spawner *spawner, const struct future_type *type)
{
  return spawner_add_raw(spawner, type, sizeof(struct kfuture));
}

static HOT int op_ready(struct spawner *spawner, const int64 arg[])
{
  if (arg[0] < 0)
    return -EINVAL;

  struct ready *ready = spawner_add(spawner, &ready_type);
  if (!ready)
    return -ENOMEM;
  ready->value = arg[0];
  return 0;
}

static int op_yield(struct spawner *spawner, const int64 arg[])
{
  return spawner_add(spawner, &yield_type) ? 0 : -ENOMEM;
}

static inline int delay_add(struct spawner *spawner, int64 time, const struct future_type *type)
{
  struct delay *delay = spawner_add(spawner, type);

  if (!delay)
    return -ENOMEM;
  delay->time = time;
  return 0;
}

static HOT int op_delay(struct spawner *spawner, const int64 arg[])
{
  return arg[0] < 0 ? -EINVAL : delay_add(spawner, arg[0], &delay_type);
}

static HOT int op_delay_until(struct spawner *spawner, const int64 arg[])
{
  return delay_add(spawner, arg[0], &delay_until_type);
}

// Adds a combinator and, from the program's array, its children. The limits also end any cycle.
static HOT int combinator_add(struct spawner *spawner, const struct future_type *type, uint64 array,
                              int64 count)
{
  if (count < 1 || count > MAX_CHILDREN || spawner->level + 1 == MAX_TREE_LEVELS)
    return -EINVAL;

  struct combinator *combinator = spawner_add(spawner, type);
  if (!combinator)
    return -ENOMEM;
  combinator->descriptions = array;

  struct kfuture **link = &combinator->future.child;
  spawner->room = NULL;
  spawner->prefix = 0;
  spawner->level++;
  for (int64 i = 0; i < count; i++, link = &(*link)->sibling) {
    struct future child;
    if (spawner->nodes == MAX_TREE_NODES)
      return -EINVAL;
    if (user_read_words(&spawner->process->space, &child, array + i * sizeof child, sizeof child))
      return -EFAULT;
    spawner->link = link;
    int error = node_build(spawner, &child);
    if (error)
      return error;
  }
  spawner->level--;
  return 0;
}

static int op_join(struct spawner *spawner, const int64 arg[])
{
  return combinator_add(spawner, &join_type, arg[0], arg[1]);
}

static int op_select(struct spawner *spawner, const int64 arg[])
{
  return combinator_add(spawner, &select_type, arg[0], arg[1]);
}

static int op_seq(struct spawner *spawner, const int64 arg[])
{
  return combinator_add(spawner, &seq_type, arg[0], arg[1]);
}

static int op_timeout(struct spawner *spawner, const int64 arg[])
{
  struct kfuture **link = spawner->link;
  int error = arg[1] < 0 ? -EINVAL : combinator_add(spawner, &timeout_type, arg[0], 1);

  if (!error)
    container_of(*link, struct timeout, combinator.future)->time = arg[1];
  return error;
}

static const struct {
  op_builder *add;
  size_t argument_count;
} ops[] = {
    [OP_READY] = {op_ready, 1},     [OP_YIELD] = {op_yield, 0},
    [OP_DELAY] = {op_delay, 1},     [OP_DELAY_UNTIL] = {op_delay_until, 1},
    [OP_READ] = {op_read, 3},       [OP_WRITE] = {op_write, 3},
    [OP_PREAD] = {op_pread, 4},     [OP_PWRITE] = {op_pwrite, 4},
    [OP_OPEN] = {op_open, 2},       [OP_SYNC] = {op_sync, 0},
    [OP_WAIT] = {op_wait, 2},       [OP_NOTIFIED] = {op_notified, 1},
    [OP_NOTIFY] = {op_notify, 2},   [OP_JOIN] = {op_join, 2},
    [OP_SELECT] = {op_select, 2},   [OP_SEQ] = {op_seq, 2},
    [OP_TIMEOUT] = {op_timeout, 2},
};

static inline int node_build(struct spawner *spawner, const struct future *description)
{
  uint64 op = description->op;

  if (op >= ARRAY_LENGTH(ops) || !ops[op].add || description->flags != 0)
    return -EINVAL;

  size_t used = ops[op].argument_count;
#pragma GCC unroll 4
  for (size_t i = 0; i < ARRAY_LENGTH(description->arg); i++)
    if (description->arg[i] != 0 && i >= used)
      return -EINVAL;
  return ops[op].add(spawner, description->arg);
}

void *tree_allocation(struct kfuture *root, const struct room *room)
{
  if (!room)
    return task_in_front_of(root);
  return (void *)root == room ? NULL : root;
}

RARELY void tree_discard(struct process *process, struct kfuture *root, const struct room *room)
{
  future_release(root);
  tree_free(&process->executor, root, tree_allocation(root, room), false);
}

int tree_build(struct process *process, const struct future *description, struct room *room,
               struct kfuture **root)
{
  struct spawner spawner = {
      .process = process, .room = room, .prefix = room ? 0 : sizeof(struct task), .link = root};
  int error = node_build(&spawner, description);

  if (!error && process->executor.future_count + spawner.nodes > MAX_FUTURES)
    error = -EAGAIN;
  if (!room) // a task's; nothing can be spawned while a block_on's tree lives
    relaxed_add(&process->executor.future_count, spawner.nodes);
  if (error && spawner.nodes > 0)
    tree_discard(process, *root, room);
  return error;
}
