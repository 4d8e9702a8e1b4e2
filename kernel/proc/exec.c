// The new address space is built beside the old one, and takes its place only when nothing more
// can fail.
#include "proc/exec.h"

#include "async/spawned.h"
#include "fcntl.h"
#include "fs/fs.h"
#include "lib/string.h"
#include "proc/elf.h"
#include "sync/printf.h"

// Adds the guard and the stack, with the strings at the top and their array below them.
// Returns the stack pointer, which is the array's address, or an error.
static int64 stack_build(struct space *space, uint64 size, const struct arguments *arguments)
{
  uint64 text_size = round_up(arguments->size, sizeof(uint64));
  uint64 used = round_up(text_size + (arguments->count + 1) * sizeof(uint64), 16);

  if (used > PAGE_SIZE)
    return -E2BIG;
  if (space_grow_guard(space) < 0 ||
      space_grow(space, space->size, space->size + size, PTE_READ | PTE_WRITE) < 0)
    return -ENOMEM;

  uint64 top = space->size;
  char *kernel_top = (char *)pte_page(space_lookup(space, top - PAGE_SIZE)) + PAGE_SIZE;
  uint64 *array = (uint64 *)(kernel_top - used);
  memcpy(kernel_top - text_size, arguments->text, arguments->size);
  for (size_t offset = 0; offset < arguments->size; offset += strlen(arguments->text + offset) + 1)
    *array++ = top - text_size + offset;
  return (int64)(top - used);
}

static void process_rename(struct process *process, const char *path)
{
  const char *name = path;

  for (const char *at = path; *at; at++)
    if (at[0] == '/' && at[1] && at[1] != '/')
      name = at + 1;
  acquire(&process_lock);
  string_copy(process->name, name, sizeof process->name);
  release(&process_lock);
}

static void process_adopt_space(struct process *process, const struct space *space)
{
  struct space old = process->space;

  acquire(&process_lock); // neither a switch nor ps must find half of each
  process->space = *space;
  thread_set_space(&process->space);
  release(&process_lock);
  space_destroy(&old);
}

static int program_load(struct process *process, const char *path, struct space *space,
                        struct program *program)
{
  struct file *file;
  int error = file_open(process->directory, path, O_RDONLY, &file);

  if (error)
    return error;
  error = elf_load(file, space, program);
  file_put(file);
  if (program->problem)
    printf("exec %s: %s\n", path, program->problem);
  return error;
}

int process_exec(struct process *process, const char *path, const struct arguments *arguments)
{
  struct program program = {.problem = NULL};
  struct space space;
  int error = space_init(&space);

  if (error)
    return error;
  error = program_load(process, path, &space, &program);
  int64 stack = error ? error : stack_build(&space, program.stack_size, arguments);
  if (stack < 0) {
    space_destroy(&space);
    return (int)stack;
  }

  tasks_end_all(&process->executor);
  process_adopt_space(process, &space);
  process_rename(process, path);
  fpu_disable(&process->thread.fpu);
  *process_frame(process) =
      (struct trap_frame){.pc = program.entry, .sp = stack, .a = {arguments->count, stack}};
  return arguments->count;
}
