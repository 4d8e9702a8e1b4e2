// Commits the fault whose initial is its argument.
#include "bare.h"

static long descend(volatile long depth)
{
  return depth < 0 ? 0 : descend(depth + 1) + depth;
}

int main(int argc, char **argv)
{
  switch (argv[1][0]) {
  case 'l':
    return *(volatile char *)0x12345678;
  case 's':
    *(volatile char *)0xffffffc080200000 = 1;
    break;
  case 'c':
    *(volatile char *)main = 1;
    break;
  case 'j':
    ((void (*)(void))0x7654320)();
    break;
  case 'i':
    asm volatile("unimp");
    break;
  case 'b':
    asm volatile("ebreak");
    break;
  case 'm':
    asm volatile("lr.d t0, (%0)" : : "r"((long)argv + 1) : "t0");
    break;
  case 'r':
    descend(0);
    break;
  case 'e':
    for (long page = call(SBRK, 1 << 30, 2, 0);; page += 4096)
      *(volatile char *)page = 1;
  }
  return call(EXIT, 0, 0, 0);
}
