// Floating point: each process has its own 32 registers and fcsr.
//
// The registers are filled and read in assembly. The C code in between uses integers only, so
// only the kernel can change them.
#include "puppet.h"

#define FLOAT_REGISTERS                                                                            \
  "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

static uint64 register_value(int seed, int n)
{
  return 0x4000000100000001UL + seed * 0x10000010000UL + n * 0x1000000010UL;
}

// A valid rounding mode, and some exception flags.
static uint64 control_value(int seed)
{
  return (seed % 5) << 5 | (seed % 31 + 1);
}

static void floats_set(int seed)
{
  uint64 values[32];
  for (int n = 0; n < 32; n++)
    values[n] = register_value(seed, n);
  asm volatile(".irp n," FLOAT_REGISTERS "\n fld f\\n, \\n*8(%0)\n .endr\n fscsr %1"
               :
               : "r"(values), "r"(control_value(seed))
               : "memory");
}

static void floats_check(int seed)
{
  uint64 values[32] = {0}, control;
  asm volatile(".irp n," FLOAT_REGISTERS "\n fsd f\\n, \\n*8(%1)\n .endr\n frcsr %0"
               : "=r"(control)
               : "r"(values)
               : "memory");
  for (int n = 0; n < 32; n++)
    CHECK_EQ(values[n], register_value(seed, n));
  CHECK_EQ(control, control_value(seed));
}

static void float_arithmetic(void)
{
  volatile double two = 2, zero = 0;
  double root = 1;
  for (int i = 0; i < 6; i++)
    root = (root + two / root) / 2;
  CHECK_EQ((long)(root * 1e12), 1414213562373);
  CHECK_EQ((int)((float)two / 3 * 1000), 666);
  CHECK(two / zero > 1e308);
}

// More spinners than harts. Half never write their registers again, so that a kernel which
// saves only changed registers is tested on both paths.
static void float_preemption(void)
{
  int spinners = counters_now().harts + 2;
  struct pipe_ends gate = pipe_checked();
  for (int i = 0; i < spinners; i++) {
    if (fork_checked() != 0)
      continue;
    int seed = i;
    floats_set(seed);
    gate_wait(gate);
    for (int end = uptime() + 4; uptime() < end;) {
      for (volatile int spin = 0; spin < 100000; spin++)
        ;
      floats_check(seed);
      if (i % 2)
        floats_set(seed += spinners);
    }
    exit(0);
  }
  gate_open(gate);
  children_succeed(spinners);
}

// Two processes take turns, so each may come back to a hart whose registers the other has used.
static void float_sleep(void)
{
  struct pipe_ends there = pipe_checked(), back = pipe_checked();
  int child = fork_checked() == 0;
  for (int round = 0; round < 200; round++) {
    int seed = round / 3 * 2 + child;
    if (round % 3 == 0)
      floats_set(seed);
    CHECK_EQ(write(child ? back.write : there.write, "t", 1), 1);
    CHECK_EQ(read(child ? there.read : back.read, scratch, 1), 1);
    floats_check(seed);
  }
  if (child)
    exit(0);
  children_succeed(1);
}

static void float_fork(void)
{
  for (int seed = 1; seed <= 4; seed++) {
    floats_set(seed);
    if (seed % 2)
      nap(MILLISECOND);
    if (fork_checked() == 0) {
      floats_check(seed);
      floats_set(100);
      exit(0);
    }
    children_succeed(1);
    floats_check(seed);
  }
}

static void float_exec(void)
{
  elf_save(elf_new_puppet(), "puppet");
  floats_set(7);
  CHECK_EQ(exec("/README", (char *[]){"README", 0}), -1);
  floats_check(7);
  struct puppet puppet = puppet_start("puppet", 0);
  CHECK_EQ(puppet.entry.float_bits, 0);
  puppet_stop(&puppet);
}

const struct test float_tests[] = {
    {"float_arithmetic", float_arithmetic},
    {"float_preemption", float_preemption},
    {"float_sleep", float_sleep},
    {"float_fork", float_fork},
    {"float_exec", float_exec},
    {0},
};
