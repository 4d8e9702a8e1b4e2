// The disk's bitmap of blocks, and one in memory for the inodes, which mounting fills in.
//
// Each search starts at a mark below which nothing is free, and goes 64 bits at a time.
#include "fs/allocate.h"

#include "lib/string.h"

#define WORD_BITS 64

// Guarded by the transaction. The counts are atomic, so that anyone may read them.
static struct {
  uint32 available;
  uint32 used_below;
} blocks, inodes;

static uint64 inode_is_free[DISK_INODES_MAX / WORD_BITS];

static uint64 bit_of(uint32 number)
{
  return 1UL << number % WORD_BITS;
}

// The number of the lowest set bit of a word that is not zero.
static uint32 lowest_bit(uint64 word)
{
  uint32 bit = 0;

  for (uint32 width = WORD_BITS / 2; width > 0; width /= 2)
    if ((word >> bit & ((1UL << width) - 1)) == 0)
      bit += width;
  return bit;
}

uint32 blocks_available(void)
{
  return relaxed_load(&blocks.available);
}

uint32 inodes_available(void)
{
  return relaxed_load(&inodes.available);
}

static int bitmap_read(uint32 block, struct buffer **bitmap)
{
  return cache_read(superblock.bitmap_start + block / DISK_BITS_PER_BLOCK, bitmap);
}

static uint64 *bitmap_word(struct buffer *bitmap, uint32 block)
{
  return (uint64 *)bitmap->data + block % DISK_BITS_PER_BLOCK / WORD_BITS;
}

// Raises the mark to the lowest free block in this part of the bitmap, or else past its end.
static bool bitmap_search(struct buffer *bitmap)
{
  do {
    uint64 free = ~*bitmap_word(bitmap, blocks.used_below);
    blocks.used_below = round_down(blocks.used_below, WORD_BITS);
    blocks.used_below += free ? lowest_bit(free) : WORD_BITS;
    if (free)
      return true;
  } while (blocks.used_below % DISK_BITS_PER_BLOCK != 0);
  return false;
}

int block_allocate(struct buffer **out)
{
  struct buffer *bitmap;

  for (;;) {
    if (blocks.used_below >= superblock.block_count || bitmap_read(blocks.used_below, &bitmap) != 0)
      return -EIO;
    if (bitmap_search(bitmap)) // and mounting saw that only data blocks are free
      break;
    cache_put(bitmap);
  }

  uint32 block = blocks.used_below;
  *bitmap_word(bitmap, block) |= bit_of(block);
  log_write(bitmap);
  cache_put(bitmap);
  relaxed_add(&blocks.available, -1);

  *out = cache_overwrite(block);
  memset((*out)->data, 0, DISK_BLOCK_SIZE);
  log_write(*out);
  return 0;
}

// Gives a reference to the part of the bitmap that shows a data block in use. Otherwise -EIO.
static int bitmap_read_used(uint32 block, struct buffer **bitmap)
{
  if (!block_is_data(block) || bitmap_read(block, bitmap) != 0)
    return -EIO;
  if (*bitmap_word(*bitmap, block) & bit_of(block))
    return 0;
  cache_put(*bitmap);
  return -EIO;
}

int block_free(uint32 block)
{
  struct buffer *bitmap;
  int error = bitmap_read_used(block, &bitmap);
  if (error)
    return error;
  *bitmap_word(bitmap, block) &= ~bit_of(block);
  log_write(bitmap);
  cache_put(bitmap);
  blocks.used_below = min(blocks.used_below, block);
  relaxed_add(&blocks.available, 1);
  return 0;
}

int block_check_used(uint32 block)
{
  struct buffer *bitmap;
  int error = bitmap_read_used(block, &bitmap);
  if (!error)
    cache_put(bitmap);
  return error;
}

int blocks_count(void)
{
  uint32 available = 0;
  int error = 0;

  for (uint32 first = 0; first < superblock.block_count && !error; first += DISK_BITS_PER_BLOCK) {
    struct buffer *bitmap;
    if (bitmap_read(first, &bitmap) != 0)
      return -EIO;
    for (uint32 block = first; block < first + DISK_BITS_PER_BLOCK; block++) {
      if (*bitmap_word(bitmap, block) & bit_of(block))
        continue;
      available++;
      if (!block_is_data(block))
        error = -EIO;
    }
    cache_put(bitmap);
  }
  relaxed_store(&blocks.available, available);
  return error;
}

uint32 inode_lowest_free(void)
{
  uint32 word = inodes.used_below / WORD_BITS;

  assert(inodes_available() > 0);
  while (inode_is_free[word] == 0)
    word++;
  inodes.used_below = word * WORD_BITS + lowest_bit(inode_is_free[word]);
  return inodes.used_below;
}

void inode_mark_used(uint32 number)
{
  inode_is_free[number / WORD_BITS] &= ~bit_of(number);
  relaxed_add(&inodes.available, -1);
}

void inode_mark_free(uint32 number)
{
  if (inode_is_free[number / WORD_BITS] & bit_of(number))
    return; // only a corrupt directory could lead here
  inode_is_free[number / WORD_BITS] |= bit_of(number);
  inodes.used_below = min(inodes.used_below, number);
  relaxed_add(&inodes.available, 1);
}
