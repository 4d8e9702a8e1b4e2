// The helpers that support.h declares.
#include "support.h"

#define BATCH 64

void *const wild_pointers[6] = {
    UNMAPPED,           (void *)0x3fffffe000,       (void *)0x4000000000,
    (void *)0x80200000, (void *)0xffffffc080200000, (void *)-8L,
};

long start(struct future future)
{
  long handle = spawn(&future);
  if (handle <= 0)
    printf("spawn of op %d: %s\n", future.op, error_name(handle));
  CHECK(handle > 0);
  return handle;
}

int is_pending(long handle)
{
  return await_until(handle, 0) == -EPENDING;
}

void start_copies(struct future future, long count)
{
  static struct future batch[BATCH];
  static long handles[BATCH];
  for (int i = 0; i < BATCH; i++)
    batch[i] = future;
  for (; count > 0; count -= BATCH) {
    long n = count < BATCH ? count : BATCH;
    CHECK_EQ(spawn_many(batch, n, handles), n);
  }
}

void collect_copies(long count, long result)
{
  static struct completion done[BATCH];
  while (count > 0) {
    long n = await_any(done, count < BATCH ? count : BATCH, FOREVER);
    CHECK(n > 0);
    for (long i = 0; i < n; i++)
      CHECK_EQ(done[i].result, result);
    count -= n;
  }
}

struct completion collect_next(void)
{
  struct completion done;
  CHECK_EQ(await_any(&done, 1, FOREVER), 1);
  return done;
}

struct task_info task_root(long handle)
{
  struct task_info node = {.cursor = 0};
  do
    CHECK_EQ(task_list(getpid(), node.cursor, &node, 1), 1);
  while (node.handle != handle);
  return node;
}

struct counters snapshot(void)
{
  struct counters all;
  CHECK(counters(&all, sizeof all) >= 0);
  return all;
}

void rest(long ns)
{
  CHECK_EQ(await_future(future_delay(ns)), 0);
}

struct ends pipe_open(void)
{
  int fds[2];
  CHECK_EQ(pipe(fds), 0);
  return (struct ends){fds[0], fds[1]};
}

void put(int fd, const char *text)
{
  CHECK_EQ(write(fd, text, strlen(text)), strlen(text));
}

void expect(int fd, const char *text)
{
  for (char byte; *text; text++) {
    CHECK_EQ(read(fd, &byte, 1), 1);
    CHECK_EQ(byte, *text);
  }
}

int pipe_is_empty(struct ends ends)
{
  char byte;
  return cancel(start(future_read(ends.read, &byte, 1))) == -ECANCELED;
}

long pipe_fill(struct ends ends)
{
  const char *bytes = pattern(BIG);
  long total = 0, moved;
  while ((moved = cancel(start(future_write(ends.write, bytes + total, BIG - total)))) > 0)
    total += moved;
  CHECK_EQ(moved, -ECANCELED);
  return total;
}

int notify_new(void)
{
  long fd = notify_open();
  CHECK(fd >= 0);
  return fd;
}

int child_fork(void)
{
  int pid = fork();
  CHECK(pid >= 0);
  return pid;
}

int child_status(int pid)
{
  int status;
  CHECK_EQ(await_future(future_wait(pid, &status)), pid);
  return status;
}

struct process_info process_find(int pid)
{
  static struct process_info all[256];
  long count = process_list(all, LENGTH(all)), i = 0;
  while (i < count && all[i].pid != pid)
    i++;
  CHECK(i < count);
  return all[i];
}

void process_await_state(int pid, const char *state)
{
  while (strcmp(process_find(pid).state, state) != 0)
    rest(MILLISECOND);
}

char *memory(long size)
{
  CHECK(sbrk(-(long)sbrk(0) & (PAGE - 1)) != SBRK_ERROR);
  char *bytes = sbrk((size + PAGE - 1) & -PAGE);
  CHECK(bytes != SBRK_ERROR);
  return bytes;
}

void memory_release(long size)
{
  CHECK(sbrk(-size) != SBRK_ERROR);
}

// The kernel copies a byte of each page onto itself, which is refused where a store would be.
void memory_unshare(void)
{
  for (char *page = 0, *end = sbrk(0); page < end; page += PAGE) {
    struct ends ends = pipe_open();
    struct future copy[] = {future_write(ends.write, page, 1), future_read(ends.read, page, 1)};
    long result = await_future(future_seq(copy, 2));
    CHECK(result == 1 || result == -EFAULT);
    close(ends.read);
    close(ends.write);
  }
}

void next_allocation_fails(void)
{
  if (fail_allocation(1) == -ENOSYS)
    test_skip("this kernel cannot fail allocations");
}

static char pattern_at(long offset)
{
  return offset + offset / 251 + offset / 4093;
}

char *pattern(long size)
{
  char *bytes = memory(size);
  for (long i = 0; i < size; i++)
    bytes[i] = pattern_at(i);
  return bytes;
}

int is_pattern(const char *bytes, long offset, long size)
{
  for (long i = 0; i < size; i++)
    if (bytes[i] != pattern_at(offset + i))
      return 0;
  return 1;
}

void expect_pattern(int fd, long offset, long size)
{
  static char bytes[3000];
  for (long end = offset + size; offset < end;) {
    long n = read(fd, bytes, end - offset < LENGTH(bytes) ? end - offset : LENGTH(bytes));
    CHECK(n > 0);
    CHECK(is_pattern(bytes, offset, n));
    offset += n;
  }
}

static int file_with_bytes(const char *path, const char *bytes, long size)
{
  int fd = open(path, O_CREATE | O_TRUNC | O_WRONLY);
  CHECK_EQ(write(fd, bytes, size), size);
  close(fd);
  CHECK_EQ(open(path, O_RDWR), fd);
  return fd;
}

int file_with(const char *path, const char *text)
{
  return file_with_bytes(path, text, strlen(text));
}

int file_with_pattern(const char *path, long size)
{
  return file_with_bytes(path, pattern(size), size);
}

long file_size(int fd)
{
  struct stat status;
  CHECK_EQ(fstat(fd, &status), 0);
  return status.size;
}

void expect_file(const char *path, const char *text)
{
  int fd = open(path, O_RDONLY);
  CHECK_EQ(file_size(fd), strlen(text));
  expect(fd, text);
  close(fd);
}

int lowest_free_descriptor(void)
{
  int fd = notify_new();
  close(fd);
  return fd;
}

uint64 random_below(uint64 bound)
{
  static uint64 state = 1;
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return (state >> 33) % bound;
}
