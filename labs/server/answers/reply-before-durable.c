// Replies first, and leaves the SYNC for later.
// loses durable: heard ok before its change was durable
// in: user/kv/server.c
static long commit_group(struct change **group, int count)
{
  const struct request *requests[MAX_GROUP];
  for (int i = 0; i < count; i++) {
    requests[i] = group[i]->request;
    store_apply(requests[i]);
  }
  long result = log_append(requests, count);
  struct future later[] = {future_delay(MILLISECOND), future_sync()};
  spawn_future(future_seq(memcpy(malloc(sizeof later), later, sizeof later), 2));
  return result;
}
