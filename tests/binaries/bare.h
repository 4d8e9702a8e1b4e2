// All the library that these programs have. They share no header, start-up code or linker script
// with this tree, so they depend on the kernel's binary interface alone.
#pragma once

enum {
  FORK = 1,
  EXIT = 2,
  WAIT = 3,
  READ = 5,
  DUP = 10,
  GETPID = 11,
  SBRK = 12,
  WRITE = 16,
  MKDIR = 20,
  POWEROFF = 72,
};

static inline long call(long number, long first, long second, long third)
{
  register long a0 asm("a0") = first, a1 asm("a1") = second, a2 asm("a2") = third;
  register long a7 asm("a7") = number;
  asm volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

static inline void say(const char *text)
{
  long length = 0;
  while (text[length])
    length++;
  call(WRITE, 1, (long)text, length);
}

static inline void say_number(const char *label, long value)
{
  char digits[24], *first = digits + sizeof digits;
  *--first = 0;
  long rest = value < 0 ? -value : value;
  do
    *--first = '0' + rest % 10;
  while (rest /= 10);
  say(label);
  say(value < 0 ? "-" : "");
  say(first);
}
