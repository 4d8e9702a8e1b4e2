// Addresses that xv6 programs probe, expecting a fault. Rouse maps none of them for the user.
#pragma once

#define KERNBASE 0x80000000L
#define PHYSTOP (KERNBASE + (128L << 20))
#define TRAMPOLINE 0x3ffffff000L
#define TRAPFRAME 0x3fffffe000L
