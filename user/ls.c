// ls [PATH...] lists files and directories: name, type, inode number and size.
#include "kernel/dirent.h"
#include "user/lib/utility.h"

static int entry_print(const char *name, const char *path)
{
  struct stat status;
  int code = stat_or_code(path, &status);
  if (code < 0)
    return complain("ls", path, code);
  const char *type = status.type == T_DIR ? "dir" : status.type == T_FILE ? "file" : "device";
  printf("%-*s %-6s %4u %8lu\n", DIRSIZ, name, type, status.ino, status.size);
  return 0;
}

static int directory_print(int fd, const char *directory)
{
  int status = 0;
  struct dirent entry;
  while (read(fd, &entry, sizeof entry) == sizeof entry) {
    if (entry.inum == 0)
      continue;
    char path[PATH_SIZE + 1 + DIRSIZ];
    long start = snprintf(path, sizeof path, "%s/", directory[0] ? directory : ".");
    snprintf(path + start, (long)sizeof path - start, "%.*s", DIRSIZ, entry.name);
    status |= entry_print(path + start, path);
  }
  return status;
}

static int list(const char *path, int with_heading)
{
  int fd = open_or_code(path, O_RDONLY);
  if (fd < 0)
    return complain("ls", path, fd);
  struct stat status;
  int directory = fstat(fd, &status) == 0 && status.type == T_DIR;
  if (directory && with_heading)
    printf("%s:\n", path);
  int result = directory ? directory_print(fd, path) : entry_print(path, path);
  close(fd);
  return result;
}

int main(int argc, char **argv)
{
  if (argc < 2)
    return list(".", 0);
  if (argv[1][0] == '-')
    usage("ls [PATH...]");
  int status = 0;
  for (int i = 1; i < argc; i++)
    status |= list(argv[i], argc > 2);
  return status;
}
