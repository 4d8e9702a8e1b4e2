// Waiting for one future or task.
#include "user/async.h"

long await(long handle)
{
  return await_until(handle, FOREVER);
}

long await_future(struct future future)
{
  return block_on(&future);
}

long await_within(struct future future, long ns)
{
  return await_future(future_timeout(&future, ns));
}
