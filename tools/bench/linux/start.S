// The entry point of each program on Linux, where the stack holds argc and then argv.

#include <asm/unistd.h>

  .globl _start
_start:
  .option push
  .option norelax
  la gp, __global_pointer$
  .option pop
  ld a0, 0(sp)
  addi a1, sp, 8
  call main
  li a7, __NR_exit
  ecall
