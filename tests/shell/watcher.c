// Says "ready" once a younger child of the shell is asleep, and then never ends.
#include "user/lib/utility.h"
#include "user/async.h"

int main(void)
{
  for (;;) {
    struct process_info *processes;
    long count = process_snapshot(&processes);
    if (count <= 0)
      return 1;
    const struct process_info *youngest = &processes[count - 1];
    if (youngest->pid > getpid() && strcmp(youngest->state, "sleeping") == 0)
      break;
    free(processes);
    await_future(future_delay(10 * MILLISECOND));
  }
  printf("ready\n");
  return (int)await_future(future_delay(FOREVER));
}
