// A disk image in memory. Changes made here never reach the file by themselves.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "kernel/disk_format.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the disk's structures are used in place, which needs a little-endian host"
#endif

#define BLOCKS_PER_MIB (1024 * 1024 / DISK_BLOCK_SIZE)
#define ENTRIES_PER_BLOCK (DISK_BLOCK_SIZE / sizeof(struct dirent))

struct image {
  const char *path;
  uint8 *bytes;
  size_t size; // of the file, which may go on past the last block
  struct disk_superblock super;
  uint32 replayed; // how many blocks the log held
};

// Maps the open file and replays its log in memory, leaving the record zero. Fails, naming the
// cause, unless the superblock and the record are sound. The rest is left to check_image.
void image_load(struct image *image, const char *path, int fd);

// These take numbers that the caller knows to be in range.
void *image_block(const struct image *image, uint32 block);
struct disk_inode *image_inode(const struct image *image, uint32 number);
bool image_block_used(const struct image *image, uint32 block);

// How many blocks of data a file of this size has.
uint64 blocks_for(uint64 size);

// Where the number of a file's index'th block is kept. A missing indirect block on the way is
// taken from new_block, which may be null if the file already has the block.
uint32 *file_pointer(struct image *image, struct disk_inode *inode, uint32 index,
                     uint32 (*new_block)(struct image *));

// A file's index'th block and how many of its bytes count; a directory's index'th entry.
void *file_block(struct image *image, struct disk_inode *inode, uint32 index);
size_t file_block_size(const struct disk_inode *inode, uint32 index);
struct dirent *directory_entry(struct image *image, struct disk_inode *directory, uint32 index);
uint32 directory_length(const struct disk_inode *directory);
