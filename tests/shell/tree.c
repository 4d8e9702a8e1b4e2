// Holds one tree of futures with a node in each state, for `tasks` to draw.
#include "user/user.h"
#include "user/async.h"

int main(void)
{
  int ends[2];
  char byte;
  pipe(ends);
  struct future steps[] = {future_ready(42), future_read(ends[0], &byte, 1), future_yield()};
  struct future rivals[] = {future_seq(steps, 3), future_delay(1000 * SECOND)};
  long handle = spawn_future(future_select(rivals, 2));
  printf("planted %d\n", getpid());
  return (int)await(handle);
}
