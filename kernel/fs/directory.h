// Directories: arrays of entries, searched from the start. Everything here may sleep, may fail with
// -EIO, and needs the directory's lock or the transaction.
#pragma once

#include "fs/inode.h"

union entry { // so that an entry can be compared as two words
  struct dirent dirent;
  uint64 words[2];
};

struct search {
  union entry key; // the name to look for, with inum 0
  uint32 number;   // of the inode that has that name, or 0
  uint64 offset;   // of its entry, or else of the place for a new one
};

// Prepares to look for the first DIRSIZ bytes of a name.
void search_init(struct search *search, const char *name, size_t length);

// Fills in number and offset. -ENOTDIR, or -ENOENT if the directory itself has been removed.
MUST_USE int directory_search(struct inode *directory, struct search *search);

// 0 if it holds only "." and "..", else -ENOTEMPTY.
MUST_USE int directory_check_empty(struct inode *directory);

// These two need the transaction, and not the lock.

// Makes the entry that a search has found name an inode, or with 0 empties it. Or -ENOSPC.
MUST_USE int directory_set(struct inode *directory, const struct search *search, uint32 number);

// Gives a new directory its "." and "..".
MUST_USE int directory_start(struct inode *directory, const struct inode *parent);
