// What fstat reports.
#pragma once

#include "types.h"

#define T_DIR 1
#define T_FILE 2
#define T_DEVICE 3

struct stat { // 24 bytes; the 4 before size are zero
  int dev;
  uint ino;
  short type;
  short nlink;
  uint64 size;
};
