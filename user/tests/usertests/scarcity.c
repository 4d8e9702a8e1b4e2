// Running out of memory.
//
// After a fork, the first store to a page may need a copy of it, and dies if there is none. So
// while memory is short the code here stores only to its stack, which it has already touched.
#include "puppet.h"

#define ROOMY 100 // free pages, enough for anything here

static void memory_take_all(void)
{
  // Large steps first, but short of the end: a step that fails has cost as much as one that works.
  while (counters_now().free_pages > 600 && sbrk(512 * PAGE) != SBRK_ERROR)
    ;
  while (sbrk(PAGE) != SBRK_ERROR)
    ;
}

static void memory_give_back(long pages)
{
  for (; pages > 0; pages -= 1 << 18)
    CHECK(sbrk(-(pages < 1 << 18 ? pages : 1 << 18) * PAGE) != SBRK_ERROR);
}

// A hog is a process that holds all memory but the number of pages that it was last sent.
struct hog {
  int pid;
  int orders, replies;
};

static struct hog hog_start(void)
{
  struct pipe_ends orders = pipe_checked(), replies = pipe_checked();
  int pid = fork_checked();
  if (pid == 0) {
    close(orders.write);
    volatile char *mop = pages_lazy(32); // for a last page, when sbrk needs a page table as well
    for (long spare; read(orders.read, &spare, sizeof spare) == sizeof spare;) {
      memory_take_all();
      for (; counters_now().free_pages > 0; mop += PAGE)
        *mop = 1;
      memory_give_back(spare);
      CHECK_EQ(write(replies.write, "", 1), 1);
    }
    exit(0);
  }
  close(orders.read);
  close(replies.write);
  return (struct hog){.pid = pid, .orders = orders.write, .replies = replies.read};
}

static void hog_leave(struct hog *hog, long spare)
{
  char byte;
  CHECK_EQ(write(hog->orders, &spare, sizeof spare), sizeof spare);
  CHECK_EQ(read(hog->replies, &byte, 1), 1);
}

// Runs attempt in a child that was made beforehand, and returns its status.
static int attempt_with_spare(struct hog *hog, long spare, int (*attempt)(void))
{
  uint64 processes = counters_now().processes;
  struct pipe_ends ready = pipe_checked(), gate = pipe_checked();
  int pid = fork_checked();
  if (pid == 0) {
    char byte;
    close(ready.write);
    CHECK_EQ(read(gate.read, &byte, 1), 1);
    exit(attempt());
  }
  gate_wait(ready);
  hog_leave(hog, spare);
  CHECK_EQ(write(gate.write, "", 1), 1);
  int status = status_of(pid);
  pipe_close(gate);
  hog_leave(hog, ROOMY);
  wait_until_processes(processes);
  return status;
}

// Each attempt returns 0 if its call worked, or REFUSED.

static int attempt_sbrk(void)
{
  char *start = break_now();
  uint64 free_pages = counters_now().free_pages;
  if (sbrk(20 * PAGE) == start)
    return !all_zero(start, 20 * PAGE);
  CHECK(break_now() == start && counters_now().free_pages == free_pages);
  return REFUSED;
}

static int attempt_fork(void)
{
  int pid = fork();
  if (pid == 0)
    exit(0);
  return pid < 0 ? REFUSED : status_of(pid);
}

static int attempt_exec(void)
{
  exec("quitter", (char *[]){"quitter", 0});
  return REFUSED;
}

// Several, since the kernel may have room for the first few in pages that it already holds.
static int attempt_pipe(void)
{
  for (int i = 0, fds[2]; i < 8; i++) {
    int first = lowest_free_descriptor();
    if (pipe(fds) < 0)
      return lowest_free_descriptor() == first ? REFUSED : 1;
    CHECK_EQ(write(fds[1], "x", 1), 1);
  }
  return 0;
}

static int attempt_spawn(void)
{
  struct future delay = {.op = OP_DELAY, .arg = {FOREVER}};
  for (int i = 0; i < 100; i++) {
    long handle = CALL(SYS_spawn, &delay);
    if (handle <= 0)
      return handle == -ENOMEM ? REFUSED : 1;
  }
  return 0;
}

static void attempts_with_few_pages(struct hog *hog, int (*attempt)(void))
{
  for (int spare = 0; spare <= 40; spare++) {
    int status = attempt_with_spare(hog, spare, attempt);
    // A fork that overcommits leaves one side to die at its next store.
    CHECK(status == 0 || status == REFUSED || (status == KILLED && attempt == attempt_fork));
    CHECK(spare > 0 || status == REFUSED);
    CHECK(spare < 40 || status == 0);
  }
}

static int touch_lazy_page(void)
{
  *(volatile char *)pages_lazy(1) = 1;
  return 0;
}

static int touch_shared_page(void)
{
  *(volatile char *)scratch = 1;
  return 0;
}

// Pipe I/O, kill, exit, wait and sbrk, all with no page free.
static void calls_with_no_page(struct hog *hog)
{
  char bytes[256];
  struct pipe_ends ends = pipe_checked(), ready = pipe_checked();
  int victim = fork_checked();
  if (victim == 0) {
    close(ready.write);
    block_forever();
  }
  gate_wait(ready);
  char *lazy = pages_lazy(1);
  hog_leave(hog, 0);
  CHECK(sbrk(PAGE) == SBRK_ERROR && break_now() == lazy + PAGE);
  for (int i = 0; i < 40; i++) {
    pattern_fill(bytes, sizeof bytes, 0, i);
    CHECK_EQ(write(ends.write, bytes, sizeof bytes), sizeof bytes);
    CHECK_EQ(read(ends.read, lazy, 1), -1);
    CHECK_EQ(read(ends.read, bytes, sizeof bytes), sizeof bytes);
    CHECK(pattern_matches(bytes, sizeof bytes, 0, i));
  }
  CHECK(sbrk(-PAGE) == lazy + PAGE);
  kill_and_collect(victim);
  hog_leave(hog, ROOMY);
}

// One test, since taking all memory is the slow part.
static void few_pages_free(void)
{
  elf_save(elf_new_quitter(), "quitter");
  struct hog hog = hog_start();
  hog_leave(&hog, ROOMY);
  calls_with_no_page(&hog);
  CHECK_EQ(attempt_with_spare(&hog, 0, touch_lazy_page), KILLED);
  CHECK_EQ(attempt_with_spare(&hog, 0, touch_shared_page), KILLED);
  attempts_with_few_pages(&hog, attempt_sbrk);
  attempts_with_few_pages(&hog, attempt_fork);
  attempts_with_few_pages(&hog, attempt_exec);
  attempts_with_few_pages(&hog, attempt_pipe);
  attempts_with_few_pages(&hog, attempt_spawn);
  hog_leave(&hog, 0);
  kill_and_collect(hog.pid);
}

// Leaves the kernel with everything that it might cache, pool or free late.
static void use_kernel_objects(void)
{
  struct future delay = {.op = OP_DELAY, .arg = {FOREVER}};
  for (int i = 0; i < 8; i++) {
    if (fork_checked() == 0) {
      for (int j = 0; j < 20; j++) {
        pipe_checked();
        open_checked(numbered("f", i * 20 + j), O_CREATE);
        CHECK(CALL(SYS_spawn, &delay) > 0);
      }
      exec("quitter", (char *[]){"quitter", 0});
      exit(1);
    }
  }
  children_succeed(8);
}

// As a program would count them: no counters, which make the kernel give back what it caches.
static long pages_counted_by_sbrk(long expected)
{
  long taken = 0;
  for (; taken + 1024 < expected && sbrk(512 * PAGE) != SBRK_ERROR; taken += 512)
    ;
  for (; sbrk(PAGE) != SBRK_ERROR; taken++)
    ;
  memory_give_back(taken);
  return taken;
}

static void sbrk_count_is_exact(void)
{
  elf_save(elf_new_quitter(), "quitter");
  struct counters now = counters_now();
  long before = pages_counted_by_sbrk(now.free_pages - now.free_pages / 256);
  CHECK(before * PAGE > 100 << 20 || now.total_pages * PAGE < 112 << 20);
  use_kernel_objects();
  CHECK_EQ(pages_counted_by_sbrk(before), before);
}

// Neither request can be met, and the second would have left page tables behind.
static void sbrk_beyond_memory(void)
{
  uint64 free_pages = counters_now().free_pages;
  if (free_pages * PAGE >= 0x7fffffff)
    test_skip("one sbrk cannot ask for all of this machine's memory");
  char *start = break_now();
  CHECK(sbrk(0x7fffffff) == SBRK_ERROR);
  CHECK(sbrk(free_pages * PAGE) == SBRK_ERROR);
  CHECK(break_now() == start && !kernel_can_read(start));
  CHECK_EQ(counters_now().free_pages, free_pages);
}

const struct test scarcity_tests[] = {
    {"few_pages_free", few_pages_free},
    {"sbrk_count_is_exact", sbrk_count_is_exact},
    {"sbrk_beyond_memory", sbrk_beyond_memory, TEST_SLOW},
    {0},
};
