// Actions that spawn, await and cancel.
#include "fuzz.h"

static struct tree trees[16];
static long stale[16]; // handles that were collected, or are a parent's

static struct tree *tree_with(long handle)
{
  for (int i = 0; i < LENGTH(trees); i++)
    if (trees[i].handle == handle)
      return &trees[i];
  return 0;
}

static int tasks_exist(void)
{
  for (int i = 0; i < LENGTH(trees); i++)
    if (trees[i].handle)
      return 1;
  return 0;
}

static long deadline_random(void)
{
  return one_in(8) ? now() + below(MILLISECOND) : -below(2);
}

// Returns whether the result is a refusal.
static int refusal_check(struct tree *tree, long result)
{
  if (tree->errors[0])
    REQUIRE(tree_may_give(tree, result), result);
  else
    REQUIRE(result > 0, result);
  if (result <= 0)
    tree_clear(tree);
  return result <= 0;
}

static void task_started(struct tree *tree, long handle)
{
  REQUIRE(handle > 0 && !tree_with(handle), handle);
  for (int i = 0; i < LENGTH(stale); i++)
    REQUIRE(handle != stale[i], handle);
  tree->handle = handle;
  tree_reserve(tree);
}

static void task_collected(struct tree *tree, long result)
{
  REQUIRE(result != -EPENDING && result != -ENOTASK, result);
  PICK(stale) = tree->handle;
  tree_collected(tree, result);
}

static void task_cancel(struct tree *tree)
{
  if (tree->handle)
    task_collected(tree, call(SYS_cancel, tree->handle, 0, 0, 0));
}

static struct tree *tree_new(void)
{
  struct tree *tree = &PICK(trees);
  task_cancel(tree);
  tree_grow(tree);
  return tree;
}

static void do_spawn(void)
{
  struct tree *tree = tree_new();
  long handle = call(SYS_spawn, (long)tree->nodes, 0, 0, 0);
  if (!refusal_check(tree, handle))
    task_started(tree, handle);
}

static void do_spawn_many(void)
{
  struct future roots[3];
  long handles[3], count = below(4);
  struct tree *batch = &trees[below(LENGTH(trees) - 2)];
  for (int i = 0; i < count; i++)
    task_cancel(&batch[i]);
  for (int i = 0; i < count; i++) {
    tree_grow(&batch[i]);
    roots[i] = batch[i].nodes[0];
  }
  long result = call(SYS_spawn_many, (long)roots, count, (long)handles, 0);
  REQUIRE(result <= count && (result != 0 || count == 0), result);
  if (result < 0)
    refusal_check(batch, result);
  for (int i = 0; i < count; i++) {
    if (i <= result)
      REQUIRE((i == result) == (batch[i].errors[0] != 0), i);
    if (i < result)
      task_started(&batch[i], handles[i]);
    else
      tree_clear(&batch[i]);
  }
}

static void do_block_on(void)
{
  struct tree *tree = tree_new();
  if (life.starved || (!tree->finite && !tree->errors[0]) || (tree->errors[0] && !one_in(2))) {
    tree_clear(tree); // it could block for ever, or a refusal would look like a result
    return;
  }
  long result = call(SYS_block_on, (long)tree->nodes, 0, 0, 0);
  if (tree->errors[0]) {
    refusal_check(tree, result);
    return;
  }
  REQUIRE(result != -ECANCELED, result);
  tree_reserve(tree);
  tree_collected(tree, result);
}

// A tree that must finish is sometimes awaited without a deadline: a lost wakeup hangs the run.
static void do_await(void)
{
  struct tree *tree = &PICK(trees);
  if (!tree->handle)
    return;
  long deadline = tree->finite && one_in(3) ? FOREVER : deadline_random();
  long result = call(SYS_await_until, tree->handle, deadline, 0, 0);
  REQUIRE(result != -ECANCELED, result);
  if (result == -EPENDING)
    REQUIRE(now() >= deadline, deadline);
  else
    task_collected(tree, result);
}

static void do_await_any(void)
{
  struct completion done[4];
  long max = 1 + below(LENGTH(done)), deadline = deadline_random();
  long count = call(SYS_await_any, (long)done, max, deadline, 0);
  if (!tasks_exist())
    REQUIRE(count == -ENOTASK, count);
  else if (count == -EPENDING)
    REQUIRE(now() >= deadline, deadline);
  else
    REQUIRE(count >= 1 && count <= max, count);
  for (int i = 0; i < count; i++) {
    struct tree *tree = tree_with(done[i].handle);
    REQUIRE(tree && done[i].tag == (uint64)tree && done[i].result != -ECANCELED, done[i].handle);
    task_collected(tree, done[i].result);
  }
}

static void do_cancel(void)
{
  task_cancel(&PICK(trees));
}

static void do_stale_handle(void)
{
  long handle = one_in(2)   ? PICK(stale)
                : one_in(2) ? wild_number()
                            : PICK(trees).handle ^ (1UL << below(64));
  if (handle && tree_with(handle))
    return;
  long result = call(one_in(2) ? SYS_cancel : SYS_await_until, handle, FOREVER, 0, 0);
  REQUIRE(result == -ENOTASK, result);
}

static void do_wild_call(void)
{
  struct future ready = future_ready(0);
  long handle, result = call(one_in(2) ? SYS_spawn : SYS_block_on, wild_pointer(), 0, 0, 0);
  REQUIRE(result == -EFAULT, result);
  result = one_in(2) ? call(SYS_spawn_many, wild_pointer(), 1 + below(9), (long)&handle, 0)
                     : call(SYS_spawn_many, (long)&ready, 1, wild_pointer(), 0);
  REQUIRE(result == -EFAULT, result);
  long max = wild_number();
  result = call(SYS_await_any, wild_pointer(), max, 0, 0);
  if (max < 1)
    REQUIRE(result == -EINVAL, result);
  else
    REQUIRE(tasks_exist() ? result == -EFAULT || result == -EPENDING : result == -ENOTASK, result);
}

const struct action task_actions[] = {
    {do_spawn, 30},       {do_spawn_many, 6}, {do_block_on, 8},
    {do_await, 20},       {do_await_any, 10}, {do_cancel, 10},
    {do_stale_handle, 4}, {do_wild_call, 1},  {0},
};

void trees_disown(void)
{
  for (int i = 0; i < LENGTH(trees); i++) {
    stale[i] = trees[i].handle;
    tree_clear(&trees[i]);
  }
  for (int fd = 0; fd < MODEL_FDS; fd++)
    if (descriptors[fd].kind == RESERVED)
      descriptors[fd].kind = CLOSED;
}

void trees_cancel_all(void)
{
  for (int i = 0; i < LENGTH(trees); i++)
    task_cancel(&trees[i]);
}
