// Judging a disk's superblock and commit record. These depend on nothing but the format, so they
// compile on the host too.
#pragma once

#include "disk_format.h"

enum record_state {
  RECORD_EMPTY,      // there is nothing to do
  RECORD_TORN,       // it must be zeroed, and flushed, before the next commit
  RECORD_COMMITTED,  // its slots must be copied to their homes
  RECORD_CORRUPT,    // it is whole, yet names a block that no transaction writes
  RECORD_UNREADABLE, // the disk failed
};

// Null, or why this is not the first block of a disk that we can use.
const char *superblock_problem(const void *block, uint64 device_blocks);

// sum_block continues *sum over a block with disk_checksum. It returns 0 unless the disk fails.
enum record_state record_judge(const struct disk_superblock *super,
                               const struct disk_commit *record,
                               int (*sum_block)(uint32 block, uint64 *sum));
