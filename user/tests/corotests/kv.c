// kv against clients that misbehave. One process plays them all; tests/test_kv.py has the rest.
#include "user/tests/corotests/corotests.h"

#define CLIENTS 3

static struct {
  int requests;
  struct line_reader replies;
  char buf[600];
} clients[CLIENTS];

static int server;

// The server's ends are made first, so that they are descriptors 3 and up.
static void server_start(char *timeout)
{
  int pipes[2 * CLIENTS][2];
  for (int i = 0; i < 2 * CLIENTS; i++)
    CHECK_EQ(dup(0), 3 + i);
  for (int i = 0; i < 2 * CLIENTS; i++) {
    CHECK_EQ(pipe(pipes[i]), 0);
    close(3 + i);
    CHECK_EQ(dup(pipes[i][i % 2]), 3 + i);
    close(pipes[i][i % 2]);
  }
  server = fork();
  CHECK(server >= 0);
  for (int i = 0; i < 2 * CLIENTS; i++)
    close(server ? 3 + i : pipes[i][1 - i % 2]);
  if (server == 0) {
    exec("/kv", (char *[]){"kv", "-c", "3", "-t", timeout, "log", 0});
    exit(1);
  }
  for (int i = 0; i < CLIENTS; i++) {
    clients[i].requests = pipes[2 * i][1];
    line_reader_init(&clients[i].replies, pipes[2 * i + 1][0], clients[i].buf, 600);
  }
}

static void server_stop(void)
{
  int status;
  for (int i = 0; i < CLIENTS; i++) {
    close(clients[i].requests);
    close(clients[i].replies.fd);
  }
  CHECK_EQ(wait(&status), server);
  CHECK_EQ(status, 0);
}

static void ask(int client, const char *request, const char *reply)
{
  struct line line;
  CHECK(await_printf(clients[client].requests, "%s", request) >= 0);
  CHECK_EQ(line_read(&clients[client].replies, &line, FOREVER), 1);
  CHECK(strcmp(line.text, reply) == 0);
}

// Sends requests and reads no reply, until the server hangs up or stops taking them.
static long flood(int client, long timeout)
{
  char requests[500];
  for (int i = 0; i < 500; i += 2)
    memcpy(&requests[i], "?\n", 2);
  long result;
  do
    result = await_write_all(clients[client].requests, requests, sizeof requests, timeout);
  while (result > 0);
  return result;
}

static void kv_stalls_hold_up_nobody(void)
{
  server_start("0");
  ask(0, "get a\nset a fir", "missing");
  ask(1, "get a\n", "missing");
  CHECK_EQ(flood(1, 50 * MILLISECOND), -ETIMEDOUT);
  ask(2, "set b second\n", "ok");
  ask(2, "get a\n", "missing");
  ask(0, "st\n", "ok");
  ask(2, "get a\n", "value first");
  server_stop();
}

static void kv_drops_slow_clients(void)
{
  struct line line;
  server_start("0.1");
  fprintf(clients[0].requests, "set a half");
  CHECK_EQ(flood(1, FOREVER), -EPIPE);
  CHECK_EQ(line_read(&clients[0].replies, &line, FOREVER), 0);
  CHECK_EQ(line_read(&clients[2].replies, &line, FOREVER), 0);
  server_stop();
  CHECK_EQ(read(open("log", O_RDONLY), clients[0].buf, 1), 0);
}

// Each "ok" must come after a flush of the disk.
static void kv_syncs_before_ok(void)
{
  server_start("0");
  for (int i = 0; i < 10; i++) {
    struct counters before, after;
    CHECK_EQ(sync(), 0);
    counters(&before, sizeof before);
    ask(i % CLIENTS, "set a 1\n", "ok");
    counters(&after, sizeof after);
    CHECK(after.disk_flushes > before.disk_flushes);
  }
  server_stop();
}

const struct test kv_tests[] = {
    {"kv_stalls_hold_up_nobody", kv_stalls_hold_up_nobody},
    {"kv_drops_slow_clients", kv_drops_slow_clients},
    {"kv_syncs_before_ok", kv_syncs_before_ok},
    {0},
};
