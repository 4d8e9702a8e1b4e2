// Three timers run at once and finish in the order of their deadlines.
// The process sleeps in between, and so do the harts.
#include "kernel/types.h"
#include "user/user.h"
#include "user/async.h"

int main(void)
{
  static const long delays[] = {300, 100, 200};

  printf("howdy!\n");
  long start = now();
  for (int i = 0; i < 3; i++)
    spawn_future(future_tagged(future_delay(delays[i] * MILLISECOND), delays[i]));

  struct completion timer;
  while (await_any(&timer, 1, FOREVER) == 1)
    printf("%lu ms timer finished after %ld ms\n", timer.tag, (now() - start) / MILLISECOND);
  printf("done!\n");
  return 0;
}
