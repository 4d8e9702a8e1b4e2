// The checker works out what the link counts and the bitmap ought to be, and compares.
//
// First each inode claims its blocks. Only an inode whose claims all succeed is readable, so later
// passes follow block numbers without further tests, and no block is visited twice however the
// image is damaged. The tree is walked breadth first, so that depth costs no stack.
#include "check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

#define PROBLEMS_SHOWN 20

struct inode_facts {
  bool readable;
  bool reached; // from the root
  uint32 links; // as found in directories
};

struct checker {
  struct image *image;
  struct survey survey;
  uint32 name_capacity;
  uint16 *owners; // by block: the inode that claimed it, or 0
  struct inode_facts *inodes;
};

// Returns false, so that a failed test can end with `return problem(...)`.
PRINTF_LIKE(2) static bool problem(struct checker *checker, const char *format, ...)
{
  if (checker->survey.problems++ >= PROBLEMS_SHOWN)
    return false;
  char text[200];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof(text), format, arguments);
  va_end(arguments);
  complain("%s: %s", checker->image->path, text);
  return false;
}

const char *name_escape(const struct dirent *entry)
{
  static char text[4 * DIRSIZ + 1];
  size_t length = 0;
  text[0] = '\0';
  for (int i = 0; i < DIRSIZ && entry->name[i]; i++) {
    uint8 byte = entry->name[i];
    bool plain = byte > ' ' && byte <= '~' && byte != '\\';
    length += snprintf(text + length, sizeof(text) - length, plain ? "%c" : "\\x%02x", byte);
  }
  return text;
}

static bool all_zero(const void *data, size_t size)
{
  static const uint8 zeros[DISK_BLOCK_SIZE];
  return memcmp(data, zeros, size) == 0;
}

// Claims block and, if it is an indirect block of the given depth, all below it. *needed counts
// down the data blocks that the inode's size still calls for.
static bool block_claim(struct checker *checker, uint32 owner, uint32 block, int depth,
                        uint64 *needed)
{
  const struct disk_superblock *super = &checker->image->super;
  if (*needed == 0)
    return !block || problem(checker, "inode %u has block %u past its end", owner, block);
  if (!block)
    return problem(checker, "inode %u has a hole", owner);
  if (block < super->data_start || block >= super->block_count)
    return problem(checker, "inode %u has block %u, outside the data area", owner, block);
  if (checker->owners[block])
    return problem(checker, "block %u belongs to both inode %u and inode %u", block,
                   checker->owners[block], owner);
  checker->owners[block] = owner;
  checker->survey.blocks_used++;
  if (depth == 0) {
    --*needed;
    return true;
  }
  const uint32 *table = image_block(checker->image, block);
  for (int i = 0; i < DISK_POINTERS_PER_BLOCK; i++)
    if (!block_claim(checker, owner, table[i], depth - 1, needed))
      return false;
  return true;
}

static bool inode_claim_blocks(struct checker *checker, uint32 number)
{
  const struct disk_inode *inode = image_inode(checker->image, number);
  uint64 needed = blocks_for(inode->size);
  if (needed > checker->image->super.block_count)
    return problem(checker, "inode %u has size %lu, more than the disk", number, inode->size);
  for (int i = 0; i < DISK_DIRECT; i++)
    if (!block_claim(checker, number, inode->direct[i], 0, &needed))
      return false;
  return block_claim(checker, number, inode->indirect, 1, &needed) &&
         block_claim(checker, number, inode->double_indirect, 2, &needed);
}

// Returns whether the inode is in use and readable.
static bool inode_check(struct checker *checker, uint32 number)
{
  const struct disk_inode *inode = image_inode(checker->image, number);
  if (all_zero(inode, sizeof(*inode)))
    return false;
  if (number == 0 || inode->type == DISK_FREE)
    return problem(checker, "inode %u is free but not zero", number);
  if (inode->type > DISK_DEVICE)
    return problem(checker, "inode %u has unknown type %u", number, inode->type);
  checker->survey.inodes_used++;
  if (inode->reserved)
    problem(checker, "inode %u has a reserved field set", number);
  if (inode->links > DISK_LINKS_MAX)
    problem(checker, "inode %u has more than %d links", number, DISK_LINKS_MAX);
  if (inode->type != DISK_DEVICE && (inode->major || inode->minor))
    problem(checker, "inode %u has device numbers but is not a device", number);
  if (inode->type == DISK_DEVICE && inode->size)
    return problem(checker, "inode %u is a device with a size", number);
  if (inode->type == DISK_DIRECTORY &&
      (inode->size % sizeof(struct dirent) || inode->size < 2 * sizeof(struct dirent)))
    return problem(checker, "directory %u has impossible size %lu", number, inode->size);
  return inode_claim_blocks(checker, number);
}

static void name_add(struct checker *checker, uint32 parent, struct dirent entry)
{
  struct survey *survey = &checker->survey;
  if (survey->name_count == checker->name_capacity) {
    checker->name_capacity = 2 * checker->name_capacity + 64;
    survey->names = reallocate(survey->names, checker->name_capacity, sizeof(struct name));
  }
  survey->names[survey->name_count++] = (struct name){parent, entry};
  checker->inodes[entry.inum].reached = true;
}

static bool name_valid(const char *name)
{
  size_t length = strnlen(name, DIRSIZ);
  return length > 0 && !memchr(name, '/', length) && all_zero(name + length, DIRSIZ - length) &&
         strncmp(name, ".", DIRSIZ) != 0 && strncmp(name, "..", DIRSIZ) != 0;
}

// Returns whether the entry may be followed.
static bool entry_check(struct checker *checker, uint32 directory, const struct dirent *entry)
{
  const char *fault = NULL;
  if (!name_valid(entry->name))
    fault = "is not a valid name";
  else if (entry->inum >= checker->image->super.inode_count)
    fault = "names an inode that does not exist";
  else if (!checker->inodes[entry->inum].readable)
    fault = "names a free or damaged inode";
  else if (image_inode(checker->image, entry->inum)->type == DISK_DIRECTORY &&
           checker->inodes[entry->inum].reached)
    fault = "is a second name for a directory";
  return !fault || problem(checker, "directory %u: '%s' (inode %u) %s", directory,
                           name_escape(entry), entry->inum, fault);
}

static int entry_compare(const void *left, const void *right)
{
  return memcmp(((const struct dirent *)left)->name, ((const struct dirent *)right)->name, DIRSIZ);
}

// The entries in use after the two dots, sorted by name. The caller frees them.
static struct dirent *directory_sorted(struct image *image, uint32 number, uint32 *count)
{
  struct disk_inode *directory = image_inode(image, number);
  struct dirent *entries = allocate(directory_length(directory), sizeof(*entries));
  *count = 0;
  for (uint32 i = 2; i < directory_length(directory); i++)
    if (directory_entry(image, directory, i)->inum)
      entries[(*count)++] = *directory_entry(image, directory, i);
  qsort(entries, *count, sizeof(*entries), entry_compare);
  return entries;
}

static void dots_check(struct checker *checker, uint32 number, uint32 parent)
{
  const struct dirent dots[2] = {{number, "."}, {parent, ".."}};
  const struct dirent *first = file_block(checker->image, image_inode(checker->image, number), 0);
  for (int i = 0; i < 2; i++)
    if (memcmp(&first[i], &dots[i], sizeof(dots[i])) != 0)
      problem(checker, "directory %u lacks '%s' for inode %u", number, dots[i].name, dots[i].inum);
}

static void directory_check(struct checker *checker, uint32 name_index)
{
  const struct name *names = checker->survey.names;
  uint32 number = names[name_index].entry.inum;
  uint32 parent = names[names[name_index].parent].entry.inum;
  dots_check(checker, number, parent);
  checker->inodes[parent].links++;

  uint32 count;
  struct dirent *entries = directory_sorted(checker->image, number, &count);
  for (uint32 i = 0; i < count; i++) {
    if (i > 0 && entry_compare(&entries[i - 1], &entries[i]) == 0) {
      problem(checker, "directory %u: '%s' appears twice", number, name_escape(&entries[i]));
    } else if (entry_check(checker, number, &entries[i])) {
      checker->inodes[entries[i].inum].links++;
      name_add(checker, name_index, entries[i]);
    }
  }
  free(entries);
}

static void tree_check(struct checker *checker)
{
  if (!checker->inodes[DISK_ROOT_INODE].readable ||
      image_inode(checker->image, DISK_ROOT_INODE)->type != DISK_DIRECTORY) {
    problem(checker, "the root is not a readable directory");
    return;
  }
  name_add(checker, 0, (struct dirent){.inum = DISK_ROOT_INODE});
  for (uint32 i = 0; i < checker->survey.name_count; i++)
    if (image_inode(checker->image, checker->survey.names[i].entry.inum)->type == DISK_DIRECTORY)
      directory_check(checker, i);
}

static void orphan_check(struct checker *checker, uint32 number)
{
  struct disk_inode *inode = image_inode(checker->image, number);
  checker->survey.orphans++;
  if (inode->type != DISK_DIRECTORY)
    return;
  dots_check(checker, number, directory_entry(checker->image, inode, 1)->inum); // any parent
  uint32 count;
  free(directory_sorted(checker->image, number, &count));
  if (count)
    problem(checker, "directory %u was removed but is not empty", number);
}

static void links_check(struct checker *checker, uint32 number)
{
  uint32 stated = image_inode(checker->image, number)->links;
  uint32 found = checker->inodes[number].links;
  if (stated != found)
    problem(checker, "inode %u has a link count of %u, but %u names", number, stated, found);
  else if (found == 0)
    orphan_check(checker, number);
}

static void bitmap_check(struct checker *checker)
{
  const struct disk_superblock *super = &checker->image->super;
  uint32 bits = (super->data_start - super->bitmap_start) * DISK_BITS_PER_BLOCK;
  for (uint32 block = 0; block < bits; block++) {
    bool used = block < super->data_start || block >= super->block_count || checker->owners[block];
    if (used && !image_block_used(checker->image, block))
      problem(checker, "block %u is marked free but is not", block);
    else if (!used && image_block_used(checker->image, block))
      problem(checker, "block %u is marked in use but belongs to no inode", block);
  }
}

struct survey check_image(struct image *image)
{
  const struct disk_superblock *super = &image->super;
  struct checker checker = {
      .image = image,
      .owners = allocate(super->block_count, sizeof(*checker.owners)),
      .inodes = allocate(super->inode_count, sizeof(*checker.inodes)),
  };
  if (!all_zero(super->reserved, sizeof(super->reserved)))
    problem(&checker, "the superblock has a reserved field set");
  for (uint32 number = 0; number < super->inode_count; number++)
    checker.inodes[number].readable = inode_check(&checker, number);
  tree_check(&checker);
  for (uint32 number = 0; number < super->inode_count; number++)
    if (checker.inodes[number].readable)
      links_check(&checker, number);
  bitmap_check(&checker);
  if (checker.survey.problems > PROBLEMS_SHOWN)
    complain("%s: and %u more", image->path, checker.survey.problems - PROBLEMS_SHOWN);
  free(checker.owners);
  free(checker.inodes);
  return checker.survey;
}
