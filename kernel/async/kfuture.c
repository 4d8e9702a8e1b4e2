// The two walks that end a tree's life. Trees are at most MAX_TREE_LEVELS deep.
#include "async/kfuture.h"

#include "mm/slab.h"

static APART void children_release(struct kfuture *parent)
{
  for (struct kfuture *child = parent->child; child; child = child->sibling)
    future_release(child);
}

void future_release(struct kfuture *future)
{
  if (future->child)
    children_release(future);
  if (future->type->release)
    future->type->release(future);
}

static APART uint32 children_collect(struct kfuture *parent, bool delivered)
{
  uint32 nodes = 0;

  for (struct kfuture *child = parent->child, *next; child; child = next) {
    next = child->sibling;
    nodes += future_collect(child, delivered);
    slab_free(child);
  }
  return nodes;
}

uint32 future_collect(struct kfuture *future, bool delivered)
{
  if (future->type->collect)
    future->type->collect(future, delivered);
  return future->child ? 1 + children_collect(future, delivered) : 1;
}
