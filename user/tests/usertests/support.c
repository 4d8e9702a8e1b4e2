// The helpers that support.h describes.
#include "support.h"

char scratch[4 * PAGE];

int fork_checked(void)
{
  int pid = fork();
  CHECK(pid >= 0);
  return pid;
}

int status_of(int pid)
{
  int status;
  CHECK_EQ(wait(&status), pid);
  return status;
}

void children_succeed(int n)
{
  for (int i = 0; i < n; i++) {
    int status;
    CHECK(wait(&status) > 0);
    CHECK_EQ(status, 0);
  }
}

void kill_and_collect(int pid)
{
  CHECK_EQ(kill(pid), 0);
  CHECK_EQ(status_of(pid), KILLED);
}

void block_forever(void)
{
  for (;;)
    pause(0x7fffffff);
}

void nap(long ns)
{
  struct future delay = {.op = OP_DELAY, .arg = {ns}};
  CHECK_EQ(CALL(SYS_block_on, &delay), 0);
}

struct process_info process_find(int pid)
{
  static struct process_info all[PROCESS_LIMIT];
  long count = process_list(all, PROCESS_LIMIT);
  CHECK(count > 0);
  for (int i = 0; i < count; i++)
    if (all[i].pid == pid)
      return all[i];
  return (struct process_info){0};
}

void wait_until_state(int pid, const char *state)
{
  for (;;) {
    struct process_info info = process_find(pid);
    CHECK_EQ(info.pid, pid);
    if (strcmp(info.state, state) == 0)
      return;
    CHECK(strcmp(info.state, "zombie") != 0);
    nap(MILLISECOND);
  }
}

void wait_until_processes(uint64 count)
{
  while (counters_now().processes > count)
    nap(MILLISECOND);
}

struct counters counters_now(void)
{
  struct counters now;
  CHECK(counters(&now, sizeof now) >= 0);
  return now;
}

struct pipe_ends pipe_checked(void)
{
  int fds[2];
  CHECK_EQ(pipe(fds), 0);
  return (struct pipe_ends){.read = fds[0], .write = fds[1]};
}

void pipe_close(struct pipe_ends ends)
{
  CHECK_EQ(close(ends.read), 0);
  CHECK_EQ(close(ends.write), 0);
}

// A cancelled write reports what it moved, so this needs no knowledge of the pipe's size.
long pipe_fill(int fd)
{
  static char chunk[1024];
  for (long total = 0;;) {
    pattern_fill(chunk, sizeof chunk, total, 0);
    struct future request = {.op = OP_WRITE, .arg = {fd, (long)chunk, sizeof chunk}};
    long moved = CALL(SYS_cancel, CALL(SYS_spawn, &request));
    if (moved == -ECANCELED)
      return total;
    CHECK(moved > 0);
    total += moved;
  }
}

void gate_wait(struct pipe_ends gate)
{
  char byte;
  CHECK_EQ(close(gate.write), 0);
  CHECK_EQ(read(gate.read, &byte, 1), 0);
  CHECK_EQ(close(gate.read), 0);
}

void gate_open(struct pipe_ends gate)
{
  pipe_close(gate);
}

void read_exactly(int fd, void *buffer, int n)
{
  for (int done = 0; done < n;) {
    int got = read(fd, (char *)buffer + done, n - done);
    CHECK(got > 0);
    done += got;
  }
}

int lowest_free_descriptor(void)
{
  int fd = dup(2);
  CHECK_EQ(close(fd), 0);
  return fd;
}

int open_checked(const char *path, int flags)
{
  int fd = open(path, flags);
  if (fd < 0)
    printf("cannot open %s\n", path);
  CHECK(fd >= 0);
  return fd;
}

void file_put(const char *path, const char *text)
{
  int fd = open_checked(path, O_CREATE | O_TRUNC | O_WRONLY);
  CHECK_EQ(write(fd, text, strlen(text)), strlen(text));
  CHECK_EQ(close(fd), 0);
}

int file_holds(const char *path, const char *text)
{
  char contents[64];
  int fd = open_checked(path, O_RDONLY);
  int n = read(fd, contents, sizeof contents);
  CHECK_EQ(close(fd), 0);
  return n == (int)strlen(text) && memcmp(contents, text, n) == 0;
}

int file_exists(const char *path)
{
  int fd = open(path, O_RDONLY);
  return fd >= 0 && close(fd) == 0;
}

struct stat stat_of(const char *path)
{
  int fd = open_checked(path, O_RDONLY);
  struct stat status = fstat_of(fd);
  CHECK_EQ(close(fd), 0);
  return status;
}

struct stat fstat_of(int fd)
{
  struct stat status;
  CHECK_EQ(fstat(fd, &status), 0);
  return status;
}

int directory_count(const char *path)
{
  int fd = open_checked(path, O_RDONLY);
  int count = 0;
  struct dirent entry;
  while (read(fd, &entry, sizeof entry) == sizeof entry)
    count += entry.inum != 0;
  CHECK_EQ(close(fd), 0);
  return count - 2;
}

const char *numbered(const char *stem, int number)
{
  static char names[2][48];
  static int turn;
  turn = !turn;
  snprintf(names[turn], sizeof names[turn], "%s%d", stem, number);
  return names[turn];
}

char *break_now(void)
{
  return sbrk(0);
}

static char *pages_add(long count, char *(*grow)(int))
{
  CHECK(sbrk(-(long)break_now() & (PAGE - 1)) != SBRK_ERROR);
  char *pages = grow(count * PAGE);
  CHECK(pages != SBRK_ERROR);
  return pages;
}

char *pages_eager(long count)
{
  return pages_add(count, sbrk);
}

char *pages_lazy(long count)
{
  return pages_add(count, sbrklazy);
}

char *stack_page(void)
{
  return (char *)(r_sp() & -PAGE);
}

void break_raise_lazily(long address)
{
  const long step = 1L << 30; // sbrk takes an int
  for (long left; (left = address - (long)break_now()) > 0;)
    CHECK(sbrklazy(left < step ? left : step) != SBRK_ERROR);
}

int kernel_can_read(const void *address)
{
  struct pipe_ends ends = pipe_checked();
  int moved = write(ends.write, address, 1);
  pipe_close(ends);
  CHECK(moved == 1 || moved == -1);
  return moved == 1;
}

int kernel_can_write(void *address)
{
  struct pipe_ends ends = pipe_checked();
  CHECK_EQ(write(ends.write, "k", 1), 1);
  int moved = read(ends.read, address, 1);
  pipe_close(ends);
  CHECK(moved == 1 || moved == -1);
  return moved == 1;
}

// In assembly, since a compiler may do anything with an access that it knows to be wild.
int access_is_fatal(enum access access, const void *address)
{
  int pid = fork_checked();
  if (pid == 0) {
    if (access == LOAD)
      asm volatile("lb t0, 0(%0)" : : "r"(address) : "t0");
    else if (access == STORE)
      asm volatile("sb zero, 0(%0)" : : "r"(address) : "memory");
    else
      asm volatile("jalr %0" : : "r"(address) : "ra");
    exit(0);
  }
  int status = status_of(pid);
  CHECK(status == 0 || status == KILLED);
  return status == KILLED;
}

static char pattern_byte(long offset, int seed)
{
  return offset + (offset >> 8) * 7 + (offset >> 16) * 29 + seed * 101 + 1;
}

void pattern_fill(char *buffer, long n, long offset, int seed)
{
  for (long i = 0; i < n; i++)
    buffer[i] = pattern_byte(offset + i, seed);
}

int pattern_matches(const char *buffer, long n, long offset, int seed)
{
  for (long i = 0; i < n; i++)
    if (buffer[i] != pattern_byte(offset + i, seed))
      return 0;
  return 1;
}

int all_zero(const char *buffer, long n)
{
  for (long i = 0; i < n; i++)
    if (buffer[i] != 0)
      return 0;
  return 1;
}

// A linear congruential generator, less its weak low bits.
uint64 random_next(uint64 *state)
{
  *state = *state * 6364136223846793005UL + 1442695040888963407UL;
  return *state >> 33;
}
