// Killing processes: one, a family, or the console's foreground job.
#pragma once

#include "proc/process.h"

// 0, -ESRCH, or -EPERM for pid 1 and below. A zombie counts as found.
MUST_USE int process_kill(int64 pid);
MUST_USE int process_kill_tree(int64 pid); // its living descendants too

// Starts a job that the process's later children inherit, and makes it the foreground job.
void foreground_start(struct process *leader);

// For Ctrl-C: kills the foreground job, unless its leader has exited.
void foreground_interrupt(void);
