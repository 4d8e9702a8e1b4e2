// poweroff [STATUS] saves the disk and stops the machine. QEMU exits 0 only for status 0.
#include "user/lib/utility.h"

int main(int argc, char **argv)
{
  long status = argc > 1 ? parse_number(argv[1] + (argv[1][0] == '-')) : 0;
  if (argc > 2 || status < 0)
    usage("poweroff [STATUS]");
  return complain("poweroff", "the machine", poweroff(argc > 1 ? atoi(argv[1]) : 0));
}
