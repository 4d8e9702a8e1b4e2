// Reading an image. The file is mapped privately, so that replaying its log costs only the blocks
// replayed and can never write to it.
#include "image.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "host.h"

#define XV6_MAGIC 0x10203040
#define XV6_MAGIC_OFFSET 1024

// What to call a file that lacks our magic number.
static const char *foreign_kind(const struct image *image)
{
  static const uint8 zeros[DISK_BLOCK_SIZE];
  uint32 magic = 0;
  if (image->size >= XV6_MAGIC_OFFSET + sizeof(magic))
    memcpy(&magic, image->bytes + XV6_MAGIC_OFFSET, sizeof(magic));
  if (magic == XV6_MAGIC)
    return "it is an xv6 image";
  if (image->size >= sizeof(zeros) && memcmp(image->bytes, zeros, sizeof(zeros)) == 0)
    return "it is blank";
  return "its magic number is wrong";
}

static void superblock_load(struct image *image)
{
  struct disk_superblock *super = &image->super;
  memcpy(super, image->bytes, image->size < sizeof(*super) ? image->size : sizeof(*super));
  if (super->magic != DISK_MAGIC)
    fail("%s: not a Rouse image: %s", image->path, foreign_kind(image));
  if (image->size < DISK_BLOCK_SIZE)
    fail("%s: truncated: it ends inside the superblock", image->path);
  if (super->version > DISK_VERSION)
    fail("%s: format version %u is newer than this program, which reads version %d", image->path,
         super->version, DISK_VERSION);
  if (super->version != DISK_VERSION || super->checksum != disk_superblock_checksum(super))
    fail("%s: corrupt superblock: its version or checksum is wrong", image->path);
  if (!disk_geometry_valid(super))
    fail("%s: corrupt superblock: its geometry is impossible", image->path);
  if (image->size / DISK_BLOCK_SIZE < super->block_count)
    fail("%s: truncated: it has %zu of its %u blocks", image->path, image->size / DISK_BLOCK_SIZE,
         super->block_count);
}

static void *log_slot(const struct image *image, uint32 slot)
{
  return image_block(image, image->super.log_start + 1 + slot);
}

static bool record_matches(const struct image *image, const struct disk_commit *record)
{
  if (record->magic != DISK_COMMIT_MAGIC || !record->count ||
      record->count > image->super.log_slots)
    return false;
  uint64 size = (uint64)record->count * DISK_BLOCK_SIZE;
  return record->checksum == disk_checksum(disk_commit_checksum(record), log_slot(image, 0), size);
}

static void log_replay(struct image *image)
{
  struct disk_commit *record = image_block(image, image->super.log_start);
  image->replayed = record_matches(image, record) ? record->count : 0;
  for (uint32 slot = 0; slot < image->replayed; slot++) {
    uint32 home = record->homes[slot];
    if (home < image->super.inode_start || home >= image->super.block_count)
      fail("%s: corrupt log: slot %u belongs at block %u, which is out of range", image->path, slot,
           home);
    for (uint32 earlier = 0; earlier < slot; earlier++)
      if (record->homes[earlier] == home)
        fail("%s: corrupt log: block %u is in it twice", image->path, home);
    memcpy(image_block(image, home), log_slot(image, slot), DISK_BLOCK_SIZE);
  }
  memset(record, 0, DISK_BLOCK_SIZE);
}

void image_load(struct image *image, const char *path, int fd)
{
  struct stat status;
  if (fstat(fd, &status) < 0)
    fail("%s: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode))
    fail("%s: not a Rouse image: it is not a regular file", path);
  if (status.st_size == 0)
    fail("%s: not a Rouse image: it is empty", path);
  *image = (struct image){.path = path, .size = status.st_size};
  image->bytes = mmap(NULL, image->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
  if (image->bytes == MAP_FAILED)
    fail("%s: %s", path, strerror(errno));
  superblock_load(image);
  log_replay(image);
}

void *image_block(const struct image *image, uint32 block)
{
  assert(block < image->super.block_count);
  return image->bytes + (size_t)block * DISK_BLOCK_SIZE;
}

struct disk_inode *image_inode(const struct image *image, uint32 number)
{
  assert(number < image->super.inode_count);
  return (struct disk_inode *)image_block(image, image->super.inode_start) + number;
}

bool image_block_used(const struct image *image, uint32 block)
{
  const uint8 *bitmap = image_block(image, image->super.bitmap_start);
  return bitmap[block / 8] >> block % 8 & 1;
}

uint64 blocks_for(uint64 size)
{
  return size / DISK_BLOCK_SIZE + (size % DISK_BLOCK_SIZE != 0);
}

static uint32 *table_follow(struct image *image, uint32 *pointer,
                            uint32 (*new_block)(struct image *))
{
  if (!*pointer && new_block)
    *pointer = new_block(image);
  assert(*pointer);
  return image_block(image, *pointer);
}

uint32 *file_pointer(struct image *image, struct disk_inode *inode, uint32 index,
                     uint32 (*new_block)(struct image *))
{
  assert(index < DISK_FILE_BLOCKS_MAX);
  if (index < DISK_DIRECT)
    return &inode->direct[index];
  index -= DISK_DIRECT;
  if (index < DISK_POINTERS_PER_BLOCK)
    return table_follow(image, &inode->indirect, new_block) + index;
  index -= DISK_POINTERS_PER_BLOCK;
  uint32 *tables = table_follow(image, &inode->double_indirect, new_block);
  uint32 *table = table_follow(image, &tables[index / DISK_POINTERS_PER_BLOCK], new_block);
  return &table[index % DISK_POINTERS_PER_BLOCK];
}

void *file_block(struct image *image, struct disk_inode *inode, uint32 index)
{
  return image_block(image, *file_pointer(image, inode, index, NULL));
}

size_t file_block_size(const struct disk_inode *inode, uint32 index)
{
  uint64 left = inode->size - (uint64)index * DISK_BLOCK_SIZE;
  return left < DISK_BLOCK_SIZE ? left : DISK_BLOCK_SIZE;
}

struct dirent *directory_entry(struct image *image, struct disk_inode *directory, uint32 index)
{
  struct dirent *entries = file_block(image, directory, index / ENTRIES_PER_BLOCK);
  return &entries[index % ENTRIES_PER_BLOCK];
}

uint32 directory_length(const struct disk_inode *directory)
{
  return directory->size / sizeof(struct dirent);
}
