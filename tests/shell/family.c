// Becomes three generations that never end, one of them computing. The last says "ready".
// With an argument, it dies of a fault instead.
#include "user/user.h"

int main(int argc, char **argv)
{
  if (argc > 1)
    return *(volatile char *)-1;
  if (fork() != 0)
    return wait(0);
  if (fork() != 0)
    return pause(1000000);
  fprintf(2, "ready\n");
  for (;;)
    continue;
}
