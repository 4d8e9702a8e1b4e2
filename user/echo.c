// echo [-n] [WORD...] prints its arguments in one write. -n leaves out the newline.
#include "user/lib/utility.h"

int main(int argc, char **argv)
{
  static char line[4096]; // all the arguments fit in a page
  int newline = argc < 2 || strcmp(argv[1], "-n") != 0;
  int first = newline ? 1 : 2;
  long length = 0;
  for (int i = first; i < argc; i++)
    length +=
        snprintf(line + length, (long)sizeof line - length, i > first ? " %s" : "%s", argv[i]);
  if (newline)
    line[length++] = '\n';
  write_or_exit("echo", line, length, 1);
  return 0;
}
