// The async workloads on Rouse. tools/bench/linux/ring.c does the same work with io_uring.
// Both describe each operation afresh every time, as a real program would.

#include "user/bench/batch.h"

#define READY_VALUE 7
#define FAN 256

struct batch batch;

static int ends[2];
static int (*pipes)[2]; // FAN of them
static char *received;  // a byte for each of those

void batch_take(void)
{
  batch.futures = memory_take(workload->operations * sizeof(*batch.futures));
  batch.handles = memory_take(workload->operations * sizeof(*batch.handles));
  batch.completions = memory_take(workload->operations * sizeof(*batch.completions));
}

void batch_collect(long n, long result)
{
  while (n > 0) {
    long got =
        call_await_any(batch.completions, n < workload->operations ? n : workload->operations);
    REQUIRE(got > 0);
    for (long i = 0; i < got; i++)
      REQUIRE(batch.completions[i].result == result);
    n -= got;
  }
}

static void ready_1(long rounds)
{
  while (rounds-- > 0) {
    struct future ready;
    future_set(&ready, OP_READY, READY_VALUE, 0, 0);
    REQUIRE(call_block_on(&ready) == READY_VALUE);
  }
}

static void ready_32(long rounds)
{
  while (rounds-- > 0) {
    for (int i = 0; i < 32; i++)
      future_set(&batch.futures[i], OP_READY, READY_VALUE, 0, 0);
    batch_spawn(32);
    batch_collect(32, READY_VALUE);
  }
}

static void pipe_open(void)
{
  REQUIRE(call_pipe(ends) == 0);
}

// Spawns a future that reads a byte from the empty pipe, then gives it one.
static inline void read_satisfy(const struct future *future, const char *byte, char sent)
{
  long handle = call_spawn(future);
  REQUIRE(handle > 0);
  REQUIRE(call_write(ends[1], &sent, 1) == 1);
  REQUIRE(call_await(handle) == 1 && *byte == sent);
}

static void pending_read(long rounds)
{
  char byte = 0;
  while (rounds-- > 0) {
    struct future read;
    future_set(&read, OP_READ, ends[0], (long)&byte, 1);
    read_satisfy(&read, &byte, byte + 1);
  }
}

static void read_timeout(long rounds)
{
  char byte = 0;
  while (rounds-- > 0) {
    struct future read, timeout;
    future_set(&read, OP_READ, ends[0], (long)&byte, 1);
    future_set(&timeout, OP_TIMEOUT, (long)&read, SECOND, 0);
    read_satisfy(&timeout, &byte, byte + 1);
  }
}

static void fan_open(void)
{
  batch_take();
  received = memory_take(FAN);
  pipes = memory_take(FAN * sizeof(*pipes));
  for (int i = 0; i < FAN; i++)
    REQUIRE(call_pipe(pipes[i]) == 0);
}

static void fan_256(long rounds)
{
  while (rounds-- > 0) {
    char sent = received[0] + 1;
    for (int i = 0; i < FAN; i++)
      future_set(&batch.futures[i], OP_READ, pipes[i][0], (long)&received[i], 1);
    batch_spawn(FAN);
    for (int i = 0; i < FAN; i++)
      future_set(&batch.futures[i], OP_WRITE, pipes[i][1], (long)&sent, 1);
    batch_spawn(FAN);
    batch_collect(2 * FAN, 1);
    for (int i = 0; i < FAN; i++)
      REQUIRE(received[i] == sent);
  }
}

static void timers_10k(long rounds)
{
  while (rounds-- > 0) {
    for (int i = 0; i < 10000; i++)
      future_set(&batch.futures[i], OP_DELAY, MICROSECOND, 0, 0);
    batch_spawn(10000);
    batch_collect(10000, 0);
  }
}

const struct workload async_workloads[] = {
    {"ready_1", 1, ready_1, 0, 0},
    {"ready_32", 32, ready_32, batch_take, 0},
    {"pending_read", 1, pending_read, pipe_open, 0},
    {"fan_256", FAN, fan_256, fan_open, 0},
    {"read_timeout", 1, read_timeout, pipe_open, 0},
    {"timers_10k", 10000, timers_10k, batch_take, 0},
    {0},
};
