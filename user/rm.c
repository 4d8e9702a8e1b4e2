// rm PATH... removes files and empty directories.
#include "kernel/dirent.h"
#include "user/lib/utility.h"

// Why unlink failed. An empty directory can only have been named as ".", ".." or the root.
static int removal_code(const char *path)
{
  int fd = open_or_code(path, O_RDONLY);
  if (fd < 0)
    return fd;
  struct dirent entry;
  int entries = 0;
  while (entries <= 2 && read(fd, &entry, sizeof entry) == sizeof entry)
    entries += entry.inum != 0;
  close(fd);
  return entries > 2 ? -ENOTEMPTY : -EINVAL;
}

int main(int argc, char **argv)
{
  if (argc < 2 || argv[1][0] == '-')
    usage("rm PATH...");
  int status = 0;
  for (int i = 1; i < argc; i++) {
    if (unlink(argv[i]) < 0)
      status = complain("rm", argv[i], removal_code(argv[i]));
  }
  return status;
}
