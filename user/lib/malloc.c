// The heap. Every block records its own size and that of the block below it, so free
// merges with both neighbours at once. Free blocks are kept in one list for each power
// of two, so malloc looks at one block of each list and no further.
//
// A program may call sbrk too, so the heap is a series of regions. Each ends in a fence:
// a header that is always in use, and that becomes a block if the region is extended.
#include <stddef.h>

#include "user/user.h"

#define ALIGNMENT 16
#define GROWTH 16384         // the least that is asked of the kernel, while it has that much
#define LARGEST 0x7fff0000UL // what one sbrk can give
#define CLASSES 32
#define IN_USE 0x75736564 // unlikely by accident, so that free can tell a bad pointer

struct block {
  uint64 size; // header included
  // The size of the block below, in ALIGNMENT units. 0 at the start of a region.
  uint below;
  uint state; // IN_USE or 0
  // The caller's bytes start here. These two exist only while the block is free.
  struct block *next, **link;
};

#define HEADER offsetof(struct block, next)

static struct block *lists[CLASSES]; // list n has the sizes from 2^n up to 2^(n+1)
static struct block *fence;          // of the newest region

static int size_class(uint64 size)
{
  int class = 0;
  while ((size >>= 1) > 0 && class < CLASSES - 1)
    class += 1;
  return class;
}

static struct block *block_above(struct block *block)
{
  return (struct block *)((char *)block + block->size);
}

static struct block *block_below(struct block *block)
{
  return (struct block *)((char *)block - (uint64)block->below * ALIGNMENT);
}

static void block_resize(struct block *block, uint64 size)
{
  block->size = size;
  block_above(block)->below = size / ALIGNMENT;
}

static void list_insert(struct block *block)
{
  block->link = &lists[size_class(block->size)];
  block->next = *block->link;
  if (block->next)
    block->next->link = &block->next;
  *block->link = block;
}

static void list_remove(struct block *block)
{
  *block->link = block->next;
  if (block->next)
    block->next->link = block->link;
}

// Frees a block that is on no list, and returns the merged block that it became part of.
static struct block *block_release(struct block *block)
{
  block->state = 0;
  struct block *above = block_above(block);
  if (above->state != IN_USE) {
    list_remove(above);
    block_resize(block, block->size + above->size);
  }
  struct block *below = block_below(block);
  if (below != block && below->state != IN_USE) {
    list_remove(below);
    block_resize(below, below->size + block->size);
    block = below;
  }
  list_insert(block);
  return block;
}

// Returns a free block of at least size bytes, or null if the kernel has no more.
static struct block *heap_grow(uint64 size)
{
  uint64 skip = -(uint64)sbrk(0) % ALIGNMENT;
  char *start = sbrk((int)(skip + size + HEADER));
  if (start == SBRK_ERROR)
    return 0;
  struct block *block = (struct block *)(start + skip);
  if (fence && block == block_above(fence)) {
    block = fence;
    size += HEADER;
  } else {
    block->below = 0;
  }
  block_resize(block, size);
  fence = block_above(block);
  fence->size = HEADER;
  fence->state = IN_USE;
  return block_release(block);
}

static struct block *block_find(uint64 size)
{
  for (int class = size_class(size); class < CLASSES; class += 1) {
    if (lists[class] && lists[class]->size >= size)
      return lists[class];
  }
  struct block *block = size < GROWTH ? heap_grow(GROWTH) : 0;
  if (!block)
    block = heap_grow(size);
  if (block)
    return block;
  // With the kernel out of memory, a full search is worth its time.
  block = lists[size_class(size)];
  while (block && block->size < size)
    block = block->next;
  return block;
}

void *malloc(uint size)
{
  if (size > LARGEST)
    return 0;
  uint64 needed = (HEADER + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (needed < sizeof(struct block))
    needed = sizeof(struct block);
  struct block *block = block_find(needed);
  if (!block)
    return 0;
  list_remove(block);
  block->state = IN_USE;
  uint64 spare = block->size - needed;
  if (spare >= sizeof(struct block)) {
    block_resize(block, needed);
    block_resize(block_above(block), spare);
    block_release(block_above(block));
  }
  return (char *)block + HEADER;
}

void free(void *pointer)
{
  if (!pointer)
    return;
  struct block *block = (struct block *)((char *)pointer - HEADER);
  if (block->state != IN_USE) {
    fprintf(2, "free: %p was freed already, or never came from malloc\n", pointer);
    exit(-1);
  }
  block_release(block);
}
