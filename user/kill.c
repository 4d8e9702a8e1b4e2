// kill [-t] PID... ends processes, and with -t their descendants too.
#include "user/lib/utility.h"

int main(int argc, char **argv)
{
  int tree = argc > 1 && strcmp(argv[1], "-t") == 0;
  int first = 1 + tree;
  for (int i = first; i < argc; i++) {
    if (parse_number(argv[i]) < 0)
      first = argc; // a mistake anywhere kills nobody
  }
  if (first == argc)
    usage("kill [-t] PID...");

  int status = 0;
  for (int i = first; i < argc; i++) {
    int pid = atoi(argv[i]);
    if ((tree ? kill_tree(pid) : kill(pid)) < 0)
      status = complain("kill", argv[i], pid <= 1 ? -EPERM : -ESRCH);
  }
  return status;
}
