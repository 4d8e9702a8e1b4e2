// cat [FILE...] copies files, or its input, to its output.
#include <stdbool.h>

#include "user/lib/utility.h"

// Copying such a file to itself would go on until the disk was full.
static bool is_output(int fd)
{
  struct stat in, out;
  return fstat(fd, &in) == 0 && fstat(1, &out) == 0 && in.type == T_FILE && in.size > 0 &&
         in.dev == out.dev && in.ino == out.ino;
}

static int copy(int fd, const char *path)
{
  static char buffer[16384];
  if (is_output(fd)) {
    fprintf(2, "cat: %s: the input is also the output\n", path);
    return 1;
  }
  int n;
  while ((n = read(fd, buffer, sizeof buffer)) > 0)
    write_or_exit("cat", buffer, n, 1);
  return n < 0 ? complain("cat", path, -EIO) : 0;
}

int main(int argc, char **argv)
{
  return for_each_input("cat", argv + 1, copy);
}
