// The frame of a guest test program. docs/testing.md has an example.
#pragma once

#define TEST_SLOW 1 // left out by -q

struct test {
  const char *name; // one word
  void (*run)(void);
  int flags;
};

// A failed check prints its place and ends the calling process with status 1.
#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define CHECK_EQ(got, want) check_equal(__FILE__, __LINE__, #got, (long)(got), (long)(want))

// Ends the test as neither passed nor failed.
__attribute__((noreturn)) void test_skip(const char *why);

// The whole of main for `PROGRAM [-q] [-l] [NAME]`, where -l only lists the tests. groups is a
// null-ended array of tables, each ended by an entry with a null name. A test runs in a child
// process, in an empty directory that is removed afterwards. It passes if the child exits with 0
// and the kernel's in-use counters return to where they were. Returns the exit status.
int test_main(int argc, char **argv, const struct test *const *groups);

// For the macros.
__attribute__((noreturn)) void check_failed(const char *file, int line, const char *text);
void check_equal(const char *file, int line, const char *text, long got, long want);
