// What a crash left behind. disk_format.h has the rules, and log.c acts on the verdict.
#include "fs/recovery.h"

const char *superblock_problem(const struct disk_superblock *super, uint64 device_blocks)
{
  if (super->magic != DISK_MAGIC)
    return "not a Rouse file system (wrong magic number); make one with mkfs";
  if (super->version > DISK_VERSION)
    return "the format's version is newer than this kernel";
  if (super->version != DISK_VERSION || super->checksum != disk_superblock_checksum(super))
    return "the superblock is corrupt (wrong checksum or version)";
  if (!disk_geometry_valid(super))
    return "the superblock is corrupt (impossible geometry)";
  if (super->block_count > device_blocks)
    return "the image is truncated: it is shorter than its superblock says";
  return 0;
}

static int record_is_zero(const struct disk_commit *record)
{
  for (uint64 i = 0; i < sizeof(*record); i++)
    if (((const char *)record)[i])
      return 0;
  return 1;
}

enum record_state record_judge(const struct disk_superblock *super,
                               const struct disk_commit *record,
                               int (*sum_block)(uint32 block, uint64 *sum))
{
  if (record->magic != DISK_COMMIT_MAGIC || record->count < 1 || record->count > super->log_slots)
    return record_is_zero(record) ? RECORD_EMPTY : RECORD_TORN;

  uint64 sum = disk_commit_checksum(record);
  for (uint32 i = 0; i < record->count; i++)
    if (sum_block(super->log_start + 1 + i, &sum) != 0)
      return RECORD_UNREADABLE;
  if (sum != record->checksum)
    return RECORD_TORN;

  for (uint32 i = 0; i < record->count; i++)
    if (record->homes[i] < super->inode_start || record->homes[i] >= super->block_count)
      return RECORD_CORRUPT;
  return RECORD_COMMITTED;
}
