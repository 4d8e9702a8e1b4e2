// A system call with no library around it, so that a figure is the kernel's and not a wrapper's.
// Rouse and Linux use the same registers. A call loads only the arguments that it has.
#pragma once

#define ECALL(number, first, ...)                                                                  \
  ({                                                                                               \
    register long a7 asm("a7") = (number);                                                         \
    register long a0 asm("a0") = (first);                                                          \
    asm volatile("ecall" : "+r"(a0) : "r"(a7), ##__VA_ARGS__ : "memory");                          \
    a0;                                                                                            \
  })

static inline long ecall1(long number, long first)
{
  return ECALL(number, first);
}

static inline long ecall2(long number, long first, long second)
{
  register long a1 asm("a1") = second;
  return ECALL(number, first, "r"(a1));
}

static inline long ecall3(long number, long first, long second, long third)
{
  register long a1 asm("a1") = second;
  register long a2 asm("a2") = third;
  return ECALL(number, first, "r"(a1), "r"(a2));
}

static inline long ecall6(long number, long first, long second, long third, long fourth, long fifth,
                          long sixth)
{
  register long a1 asm("a1") = second;
  register long a2 asm("a2") = third;
  register long a3 asm("a3") = fourth;
  register long a4 asm("a4") = fifth;
  register long a5 asm("a5") = sixth;
  return ECALL(number, first, "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5));
}
