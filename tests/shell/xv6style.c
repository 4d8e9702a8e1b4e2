// Written as for xv6: it includes every header, is loose with formats, and has its own
// uses for names that Rouse's library also has. The library must call none of them.
#include "kernel/types.h"
#include "kernel/param.h"
#include "kernel/stat.h"
#include "kernel/fcntl.h"
#include "kernel/syscall.h"
#include "kernel/fs.h"
#include "kernel/riscv.h"
#include "kernel/memlayout.h"
#include "user/user.h"

#define NULL 0
#define EINVAL "mine"
typedef int bool;

int calls;
char buf[BSIZE], mem[MAXPATH], counters[MAXARG], foreground[NINODE];

// clang-format off
#define OWN(name) int name(int n) { calls++; return n + 1; }
OWN(spawn) OWN(cancel) OWN(now) OWN(await) OWN(poweroff) OWN(rand) OWN(panic) OWN(print) OWN(run)
OWN(snprintf) OWN(vsnprintf) OWN(vprintf) OWN(putc) OWN(strcat) OWN(strncmp) OWN(usage) OWN(start)
OWN(copyin) OWN(error_name) OWN(raw_syscall)

int main(int argc, char *argv[])
// clang-format on
{
  printf("own %d\n", spawn(cancel(now(await(poweroff(snprintf(strcat(strncmp(0)))))))));
  uint64 big = MAXVA;
  printf("%l %lld %p %x %c\n", big, big, TRAMPOLINE, KERNBASE, 'c');

  struct stat status;
  struct dirent entry;
  int fd = open("/", O_RDONLY);
  read(fd, &entry, sizeof entry);
  stat(entry.name, &status);
  fprintf(1, "%s %d %d\n", entry.name, entry.inum, status.type == T_DIR);

  char *copy = strcpy(malloc(strlen(argv[1]) + 1), argv[1]);
  sleep(0);
  pause(0);
  if (fork() == 0)
    exit(atoi(copy));
  int child;
  wait(&child);
  free(copy);
  printf("child %d, stack %d, lazy %d\n", child, (uint64)argv / PGSIZE == r_sp() / PGSIZE,
         sbrklazy(PGSIZE) != SBRK_ERROR);
  printf("%scalls %d\n", gets(buf, sizeof buf), calls);
  return 7;
}
