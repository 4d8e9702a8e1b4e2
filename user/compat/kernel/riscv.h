// The facts about the processor that xv6 programs expect.
#pragma once

#include "kernel/types.h"

#define PGSIZE 4096
#define MAXVA (1L << 38)

static inline uint64 r_sp(void)
{
  uint64 stack_pointer;
  __asm__ volatile("mv %0, sp" : "=r"(stack_pointer));
  return stack_pointer;
}
