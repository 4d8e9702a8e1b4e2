// Tests that pass and fail in every way, for tests/test_harness.py to run the harness on.
#include "kernel/types.h"
#include "kernel/fcntl.h"
#include "user/user.h"
#include "user/rouse.h"
#include "user/tests/lib/check.h"

static void litters(void)
{
  for (int depth = 0; depth < 70; depth++) { // deeper than a path can name
    CHECK_EQ(close(open("fourteen-bytes", O_CREATE | O_WRONLY)), 0);
    CHECK_EQ(mkdir("d"), 0);
    CHECK_EQ(mkdir("e"), 0);
    CHECK_EQ(chdir("d"), 0);
  }
}

static void miscounts(void)
{
  CHECK_EQ(1 + 1, 3);
}

static void child_fails(void)
{
  CHECK(fork() != 0);
  wait(0);
}

static void leaks(void)
{
  close(open("/left-behind", O_CREATE | O_WRONLY));
}

static void faults(void)
{
  __builtin_trap();
}

static void skips(void)
{
  test_skip("not today");
}

static void panics(void)
{
  printf("panic: as the kernel would\n");
  poweroff(1);
}

static void passes(void)
{
  CHECK(getpid() > 1);
}

static const struct test tests[] = {
    {"litters", litters},        {"miscounts", miscounts}, {"child_fails", child_fails},
    {"leaks", leaks, TEST_SLOW}, {"faults", faults},       {"skips", skips},
    {"panics", panics},          {"passes", passes},       {0},
};

int main(int argc, char **argv)
{
  static const struct test *const groups[] = {tests, 0};
  return test_main(argc, argv, groups);
}
