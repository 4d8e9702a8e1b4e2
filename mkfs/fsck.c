// fsck: checks an image as it would be after its log is replayed, and lists or extracts its files.
// It opens the image read-only and repairs nothing. From a corrupt image it still lists and
// extracts the files that it can trust, so that they can be put on a new one.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"
#include "host.h"

const char *const program_name = "fsck";

static _Noreturn void usage(void)
{
  fputs("usage: fsck [-l] [-x FOLDER] IMAGE\n"
        "Checks IMAGE, and never changes it.\n"
        "  -l         list every name: type, inode, links, size and path\n"
        "  -x FOLDER  copy the files and directories into FOLDER, which must not exist\n",
        stderr);
  exit(2);
}

static const char *name_plain(const struct dirent *entry)
{
  static char text[DIRSIZ + 1];
  return memcpy(text, entry->name, DIRSIZ);
}

// prefix, then "/component" for each step down to names[index]. The caller frees it.
static char *path_build(const char *prefix, const struct name *names, uint32 index,
                        const char *(*spell)(const struct dirent *))
{
  size_t length = strlen(prefix);
  for (uint32 i = index; i != 0; i = names[i].parent)
    length += 1 + strlen(spell(&names[i].entry));
  char *path = allocate(length + 1, 1);
  for (uint32 i = index; i != 0; i = names[i].parent) {
    const char *component = spell(&names[i].entry);
    length -= strlen(component);
    memcpy(path + length, component, strlen(component));
    path[--length] = '/';
  }
  return memcpy(path, prefix, length);
}

static void names_list(struct image *image, const struct survey *survey)
{
  static const char *const types[] = {"free", "dir", "file", "device"};
  for (uint32 i = 0; i < survey->name_count; i++) {
    uint32 number = survey->names[i].entry.inum;
    const struct disk_inode *inode = image_inode(image, number);
    char *path = path_build("", survey->names, i, name_escape);
    printf("%-6s %5u %3u %10lu %s\n", types[inode->type], number, inode->links, inode->size,
           i == 0 ? "/" : path);
    free(path);
  }
}

// Returns 0, or -1 with errno set. Devices are left out.
static int inode_extract(struct image *image, struct disk_inode *inode, const char *path)
{
  if (inode->type != DISK_FILE)
    return inode->type == DISK_DIRECTORY ? mkdir(path, 0777) : 0;
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (fd < 0)
    return -1;
  int result = 0;
  for (uint32 i = 0; i < blocks_for(inode->size) && result == 0; i++)
    result = write_at(fd, file_block(image, inode, i), file_block_size(inode, i),
                      (off_t)i * DISK_BLOCK_SIZE);
  return close(fd) < 0 ? -1 : result;
}

// Goes on past a name that the host refuses, and returns whether there was none.
static bool names_extract(struct image *image, const struct survey *survey, const char *folder)
{
  bool complete = true;
  if (mkdir(folder, 0777) < 0)
    fail("%s: %s", folder, strerror(errno));
  for (uint32 i = 1; i < survey->name_count; i++) {
    char *path = path_build(folder, survey->names, i, name_plain);
    if (inode_extract(image, image_inode(image, survey->names[i].entry.inum), path) < 0) {
      int error = errno;
      char *shown = path_build(folder, survey->names, i, name_escape);
      complain("%s: %s", shown, strerror(error));
      free(shown);
      complete = false;
    }
    free(path);
  }
  return complete;
}

static void image_open(struct image *image, const char *path)
{
  int fd = open(path, O_RDONLY | O_NONBLOCK); // do not wait on a FIFO
  if (fd < 0)
    fail("%s: %s", path, strerror(errno));
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK)
    complain("%s: in use, probably by QEMU, so it may change while it is read", path);
  image_load(image, path, fd);
}

static void summary_print(const struct image *image, const struct survey *survey)
{
  const struct disk_superblock *super = &image->super;
  printf("%s: clean: %u/%u inodes, %u/%u blocks, %u orphans, %u blocks in the log\n", image->path,
         survey->inodes_used, super->inode_count - 1, survey->blocks_used,
         super->block_count - super->data_start, survey->orphans, image->replayed);
}

int main(int argc, char **argv)
{
  bool list = false;
  const char *folder = NULL;
  for (int option; (option = getopt(argc, argv, "lx:")) != -1;) {
    if (option == 'l')
      list = true;
    else if (option == 'x')
      folder = optarg;
    else
      usage();
  }
  if (optind != argc - 1)
    usage();

  struct image image;
  image_open(&image, argv[optind]);
  struct survey survey = check_image(&image);
  if (list)
    names_list(&image, &survey);
  bool complete = !folder || names_extract(&image, &survey, folder);
  free(survey.names);
  if (survey.problems)
    fail("%s: corrupt: %u problem%s", image.path, survey.problems, survey.problems > 1 ? "s" : "");
  summary_print(&image, &survey);
  if (fflush(stdout) != 0 || ferror(stdout))
    fail("standard output: %s", strerror(errno));
  return complete ? 0 : 1;
}
