// whole: user/kv/server.c
// All of kv's concurrency. kv.h says what server_run must do, and what the other files give it.
#include "kernel/types.h"
#include "user/user.h"
#include "user/rouse.h"
#include "user/kv/kv.h"

// Sends one of "ok", "missing", "value VALUE" and "error WHY". detail is "" if there is none.
// Negative if the client has gone, or has not taken the reply within its timeout.
long reply(struct client *client, const char *word, const char *detail)
{
  char text[MAX_LINE + 1];
  long length = snprintf(text, sizeof text, "%s%s%s\n", word, *detail ? " " : "", detail);
  return await_write_all(client->replies, text, length, client->timeout);
}

long server_run(struct client *clients, int count)
{
  fprintf(2, "failed: exercise: write server_run; see labs/server/README.md\n");
  exit(1);
}
