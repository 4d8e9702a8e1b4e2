// The first process. It opens the console, keeps a shell running and collects orphans.
// Given a boot command, it runs that instead and powers off with its status.
#include <stdbool.h>

#include "kernel/fcntl.h"
#include "kernel/stat.h"
#include "user/rouse.h"

#define CONSOLE_MAJOR 1

// Opens path as descriptor 0, making it if it is absent.
static bool console_open(const char *path)
{
  struct stat status;
  if (stat(path, &status) < 0)
    mknod(path, CONSOLE_MAJOR, 0);
  else if (status.type != T_DEVICE)
    return false;
  return open(path, O_RDWR) == 0;
}

static void console_attach(void)
{
  if (!console_open("console")) { // an ordinary file has taken the name
    if (!console_open(".console"))
      poweroff(1);
    unlink(".console");
  }
  dup(0);
  dup(0);
}

// Returns the shell's status. Orphans that end meanwhile are collected by the same loop.
static int shell_run(char **arguments)
{
  int shell;
  while ((shell = fork()) < 0) {
    fprintf(2, "init: no room for a shell; waiting for a process to end\n");
    if (wait(0) < 0)
      poweroff(1);
  }
  if (shell == 0) {
    exec("/sh", arguments);
    fprintf(2, "init: cannot run /sh\n");
    poweroff(127);
  }
  int status;
  while (wait(&status) != shell)
    continue;
  return status;
}

int main(int argc, char **argv)
{
  if (getpid() != 1) {
    fprintf(2, "init: only the kernel starts init\n");
    return 1;
  }
  console_attach();
  if (argc > 1 && argv[1][0] != '\0')
    poweroff(shell_run((char *[]){"sh", "-c", argv[1], 0}));
  for (;;) {
    shell_run((char *[]){"sh", 0});
    printf("init: starting a new shell\n");
  }
}
