// Paths: finding, making and removing names.
//
// A relative path starts at directory. Each function may sleep, is called outside any transaction,
// and returns 0 or a negated error code. One that fails has changed nothing.
#pragma once

#include "fs/inode.h"

// Gives a reference to the inode that path names.
MUST_USE int path_lookup(struct inode *directory, const char *path, struct inode **out);

// Makes an empty inode with the type, major and minor of fresh, and gives a reference to it.
// If the name is taken it returns -EEXIST, and gives a reference to what has it.
MUST_USE int path_create(struct inode *directory, const char *path, const struct disk_inode *fresh,
                         struct inode **out);

MUST_USE int path_link(struct inode *directory, const char *old_path, const char *new_path);
MUST_USE int path_unlink(struct inode *directory, const char *path);
