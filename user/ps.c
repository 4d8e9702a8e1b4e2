// ps lists the processes, and the channel that each waits on.
#include "user/lib/utility.h"

int main(int argc, char **argv)
{
  if (argc > 1)
    usage("ps");
  struct process_info *processes;
  long count = process_snapshot(&processes);
  if (count < 0)
    return complain("ps", "the process list", count);

  printf("%5s %6s %-8s %8s %6s %-15s %s\n", "PID", "PARENT", "STATE", "KIB", "TASKS", "WAITS FOR",
         "NAME");
  for (const struct process_info *process = processes; process < processes + count; process++) {
    printf("%5d %6d %-8.*s %8lu %6lu %-15.*s %.*s\n", process->pid, process->parent, INFO_NAME,
           process->state, (process->size + 1023) / 1024, process->tasks, INFO_NAME,
           process->waits_for[0] ? process->waits_for : "-", INFO_NAME, process->name);
  }
  return 0;
}
