// No group commit: each change has a SYNC of its own.
// loses group: took 16 SYNCs
// in: user/kv/server.c
static long commit_group(struct change **group, int count)
{
  long result = 0;
  for (int i = 0; i < count && result == 0; i++) {
    result = log_append(&group[i]->request, 1);
    if (result == 0)
      result = await_future(future_sync());
    if (result == 0)
      store_apply(group[i]->request);
  }
  return result;
}
