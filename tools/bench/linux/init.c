// Linux's first process: runs /bench with the words after "--" on the kernel's command line,
// then powers off.

#include <linux/reboot.h>

#include "tools/bench/linux/calls.h"

int main(int argc, char **argv)
{
  (void)argc;
  if (call_fork() == 0)
    return call_exec("/bench", argv);
  call_wait(0);
  return ecall3(__NR_reboot, LINUX_REBOOT_MAGIC1, LINUX_REBOOT_MAGIC2, LINUX_REBOOT_CMD_POWER_OFF);
}
