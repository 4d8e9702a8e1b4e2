// Tests an image against every rule in kernel/disk_format.h.
#pragma once

#include "image.h"

// A name that leads from the root to a readable inode.
struct name {
  uint32 parent; // an index into the same array, and a lower one; the root, at 0, is its own
  struct dirent entry;
};

struct survey {
  uint32 problems;
  uint32 orphans; // no problem: the next mount frees them
  uint32 inodes_used;
  uint32 blocks_used; // from data_start on
  struct name *names; // what can be trusted even if there are problems; the caller frees it
  uint32 name_count;
};

// Prints the first few problems on standard error, and counts them all.
struct survey check_image(struct image *image);

// A name made safe for a terminal: a backslash, a space or a byte that is not printable ASCII
// becomes \xNN. Valid until the next call.
const char *name_escape(const struct dirent *entry);
