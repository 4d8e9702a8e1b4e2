// A directory entry, as stored on the disk and as read returns it.
#pragma once

#include "types.h"

#define DIRSIZ 14

struct dirent {
  ushort inum;       // 0 in an empty entry
  char name[DIRSIZ]; // zero-padded, so unterminated at full length
};
