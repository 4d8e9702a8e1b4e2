// A kill only marks its victim. The victim cancels what it is blocked on, and exits on its own
// thread when it would next have gone to user mode.
#include "proc/kill.h"

static int foreground_job; // guarded by process_lock

static bool is_itself(const struct process *process, const struct process *target)
{
  return process == target;
}

static bool is_in_family(const struct process *process, const struct process *target)
{
  while (process && process != target)
    process = process->parent;
  return process;
}

static bool is_in_job(const struct process *process, const struct process *leader)
{
  return leader->state == PROCESS_ALIVE && process->job == leader->pid;
}

// Kills every process that is so related to pid.
static int kill_related(int64 pid, bool (*related)(const struct process *, const struct process *))
{
  if (pid <= 1)
    return -EPERM;
  acquire(&process_lock);
  struct process *target = process_find(pid);
  for (int i = 0; target && i < MAX_PROCESSES; i++)
    if (processes[i].state == PROCESS_ALIVE && related(&processes[i], target))
      executor_kill(&processes[i].executor);
  release(&process_lock);
  return target ? 0 : -ESRCH;
}

int process_kill(int64 pid)
{
  return kill_related(pid, is_itself);
}

int process_kill_tree(int64 pid)
{
  return kill_related(pid, is_in_family);
}

void foreground_start(struct process *leader)
{
  acquire(&process_lock);
  foreground_job = leader->job = leader->pid;
  release(&process_lock);
}

void foreground_interrupt(void)
{
  acquire(&process_lock);
  int job = foreground_job;
  release(&process_lock);
  kill_related(job, is_in_job);
}
