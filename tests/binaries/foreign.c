// Reports what it finds in its data, bss, arguments and heap. It is linked in several ways.
#include "bare.h"

volatile long initialized = 1234;
volatile char zeroed[10000];
volatile double half = 0.5;

int main(int argc, char **argv)
{
  long sum = 0;
  for (unsigned i = 0; i < sizeof zeroed; i++)
    sum += zeroed[i]++;
  say_number("data ", initialized++);
  say_number(" bss ", sum);
  say_number(" float ", half * argc * 100);
  say(" last ");
  say(argv[argc - 1]);

  long top = call(SBRK, 5, (long)argv, 0); // older stubs leave anything in the second register
  *(volatile char *)(top + 4) = 1;
  say_number(" break ", call(SBRK, 0, -1, 0) - top);
  long guard = ((long)zeroed + sizeof zeroed + 4095) & -4096;
  say_number(" stack ", (top - guard) / 4096 - 1);
  say("\n");
  return call(EXIT, 7, 0, 0);
}
