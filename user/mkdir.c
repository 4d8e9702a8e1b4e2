// mkdir DIRECTORY... makes directories.
#include "user/lib/utility.h"

int main(int argc, char **argv)
{
  if (argc < 2 || argv[1][0] == '-')
    usage("mkdir DIRECTORY...");
  int status = 0;
  for (int i = 1; i < argc; i++) {
    if (mkdir(argv[i]) < 0)
      status = complain("mkdir", argv[i], creation_code(argv[i]));
  }
  return status;
}
