// Reads the console once for each argument, and reports what the reads gave after the last.
// A digit is a count. After `e`, the buffer has that many good bytes and the count is 9.
#include "bare.h"

static char texts[16][10];
static long results[16];

int main(int argc, char **argv)
{
  char *edge = (char *)call(SBRK, 4096, 1, 0) + 4096;
  say("ready\n");
  for (int i = 1; i < argc; i++) {
    int at_edge = argv[i][0] == 'e', size = argv[i][at_edge] - '0';
    results[i] = call(READ, 0, (long)(edge - size), at_edge ? 9 : size);
    for (int j = 0; j < results[i]; j++)
      texts[i][j] = edge[j - size] == '\n' ? '$' : edge[j - size];
  }
  for (int i = 1; i < argc; i++) {
    say_number("<", results[i]);
    say(":");
    say(texts[i]);
    say(">");
  }
  say("\n");
  return call(EXIT, 0, 0, 0);
}
