// Waits in short slices, and starts each with an empty buffer.
// loses patience: was a piece lost
// in: user/kv/server.c
static long serve_client(void *argument)
{
  struct client *client = argument;
  char buf[MAX_LINE + 1];
  struct line_reader reader;
  struct request request;

  line_reader_init(&reader, client->requests, buf, sizeof buf);
  for (long waited = 0; waited < client->timeout;) {
    long slice = client->timeout / 5;
    long result = request_read(&reader, &request, slice);
    waited = result == -ETIMEDOUT ? waited + slice : 0;
    if (result == -ETIMEDOUT)
      line_reader_init(&reader, client->requests, buf, sizeof buf);
    else if (result <= 0 || answer(client, &request) < 0)
      break;
  }
  close(client->requests);
  close(client->replies);
  return 0;
}
