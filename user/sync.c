// sync waits until everything written so far is on the disk.
#include "user/lib/utility.h"

int main(int argc, char **argv)
{
  if (argc > 1)
    usage("sync");
  return sync() < 0 ? complain("sync", "the disk", -EIO) : 0;
}
