// Finds the claim on a handle. A task's tag would be quicker, but tasks that the program spawns
// for itself finish through the same await_any, and their tags can be anything.
//
// A chained hash table that doubles. If it cannot, it is only slower.
#include "kernel/types.h"
#include "user/user.h"
#include "user/lib/scheduler.h"

#define FIRST_BITS 5

static struct claim *first_buckets[1 << FIRST_BITS];
static struct claim **buckets = first_buckets;
static int bits = FIRST_BITS;
static long count;

static struct claim **bucket_of(long handle)
{
  return &buckets[(uint64)handle * 0x9e3779b97f4a7c15UL >> (64 - bits)];
}

void claims_add(struct claim *claim)
{
  struct claim **bucket = bucket_of(claim->handle);
  claim->next = *bucket;
  *bucket = claim;
  count++;
}

struct claim *claims_find(long handle)
{
  struct claim *claim = *bucket_of(handle);
  while (claim && claim->handle != handle)
    claim = claim->next;
  return claim;
}

void claims_remove(struct claim *claim)
{
  struct claim **link = bucket_of(claim->handle);
  while (*link != claim)
    link = &(*link)->next;
  *link = claim->next;
  count--;
}

void claims_clear(void)
{
  memset(buckets, 0, sizeof(struct claim *) << bits);
  count = 0;
}

void claims_reserve(void)
{
  if (count < 1L << bits)
    return;
  struct claim **larger = malloc(sizeof(struct claim *) << (bits + 1));
  if (!larger)
    return;

  struct claim **old = buckets;
  long old_size = 1L << bits;
  buckets = larger;
  bits++;
  claims_clear();
  for (long i = 0; i < old_size; i++) {
    while (old[i]) {
      struct claim *claim = old[i];
      old[i] = claim->next;
      claims_add(claim);
    }
  }
  if (old != first_buckets)
    free(old);
}
