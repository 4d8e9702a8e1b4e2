// No committer and no channel: whichever client gets the mutex commits for all who wait.
// whole: user/kv/server.c
#include "kernel/types.h"
#include "user/user.h"
#include "user/rouse.h"
#include "user/kv/kv.h"

static struct mutex leader;
static const struct request *waiting[512];
static long submitted, committed, failure;

static void lead(void)
{
  const struct request *batch[MAX_GROUP];
  int size = 0;
  for (; size < MAX_GROUP && committed + size < submitted; size++)
    batch[size] = waiting[(committed + size) % 512];
  if (!failure)
    failure = log_append(batch, size);
  if (!failure)
    failure = await_future(future_sync());
  for (int i = 0; i < size && !failure; i++)
    store_apply(batch[i]);
  committed += size;
}

static long change(const struct request *request)
{
  long ticket = submitted++;
  waiting[ticket % 512] = request;
  mutex_acquire(&leader);
  while (committed <= ticket)
    lead();
  mutex_release(&leader);
  return failure;
}

static long converse(void *argument)
{
  struct client *client = argument;
  char in[MAX_LINE + 1], out[MAX_LINE + 1];
  struct line_reader reader;
  struct request request;
  long length;

  line_reader_init(&reader, client->requests, in, sizeof in);
  while (request_read(&reader, &request, client->timeout) > 0) {
    if (request.verb == VERB_INVALID)
      length = snprintf(out, sizeof out, "error %s\n", request.problem);
    else if (request.verb != VERB_GET)
      length = snprintf(out, sizeof out, "%s\n", change(&request) ? "error disk" : "ok");
    else if (store_get(request.key))
      length = snprintf(out, sizeof out, "value %s\n", store_get(request.key));
    else
      length = snprintf(out, sizeof out, "missing\n");
    if (await_write_all(client->replies, out, length, client->timeout) < 0)
      break;
  }
  close(client->replies);
  return close(client->requests);
}

long server_run(struct client *clients, int count)
{
  static struct coroutine *all[512];
  for (int i = 0; i < count; i++) {
    all[i] = coroutine_spawn("client", converse, clients + i);
    if (!all[i])
      return -ENOMEM;
  }
  while (count > 0)
    coroutine_join(all[--count]);
  return failure;
}
