// One client stalls the rest: all of them reply under one lock.
// loses stall: client 3 got no reply while client 2 was not reading
// in: user/kv/server.c
static struct mutex replying;

static long reply(struct client *client, const char *word, const char *detail)
{
  char text[MAX_LINE + 1];
  long length = snprintf(text, sizeof text, "%s%s%s\n", word, *detail ? " " : "", detail);
  mutex_acquire(&replying);
  long result = await_write_all(client->replies, text, length, client->timeout);
  mutex_release(&replying);
  return result;
}
