// Stands in for /init. With no console to print on, it reports through QEMU's exit status.
#include "bare.h"

int main(void)
{
  long status = 42;
  if (call(GETPID, 0, 0, 0) != 1)
    status = 1;
  for (int fd = 0; fd < 1024; fd++)
    if (call(DUP, fd, 0, 0) != -1)
      status = 2;
  long child = call(FORK, 0, 0, 0);
  if (child == 0)
    call(EXIT, 0, 0, 0);
  if (child != 2 || call(WAIT, 0, 0, 0) != 2)
    status = 3;
  return call(POWEROFF, status, 0, 0);
}
