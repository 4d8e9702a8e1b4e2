// The shell's children. Each background job has a WAIT future, and since tasks advance
// unattended, the job is reaped the moment it ends, even while the shell reads the console.
#include "user/sh/shell.h"
#include "user/async.h"

int process_start(void)
{
  int pid = fork();
  if (pid < 0)
    shell_error("cannot fork: too many processes, or out of memory");
  if (pid == 0) {
    shell.interactive = false;
    shell.jobs = 0;
  }
  return pid;
}

int process_wait(int pid)
{
  int status = 0;
  if (await_future(future_wait(pid, &status)) == pid)
    return status;
  // The kernel had no memory for the future. The plain call needs none.
  for (int ended = 0; ended != pid && ended >= 0;)
    ended = wait(&status);
  return status;
}

void job_add(int pid)
{
  shell.last_job = pid;
  if (spawn_future(future_wait(pid, 0)) > 0)
    shell.jobs++;
}

void jobs_collect(void)
{
  struct completion ended;
  while (shell.jobs > 0 && await_any(&ended, 1, 0) == 1)
    shell.jobs--;
}

// Ctrl-C never kills the shell. This child is there to be killed in its place.
static int stand_in_start(void)
{
  int pid = process_start();
  if (pid == 0) {
    foreground();
    exit((int)await_future(future_delay(FOREVER)));
  }
  return pid;
}

int jobs_wait(void)
{
  int stand_in = shell.interactive && shell.jobs > 0 ? stand_in_start() : -1;
  long interrupt = stand_in > 0 ? spawn_future(future_wait(stand_in, 0)) : -1;
  struct completion ended;
  for (; shell.jobs > 0 && await_any(&ended, 1, FOREVER) == 1; shell.jobs--) {
    if (ended.handle == interrupt)
      return -1;
  }
  if (stand_in > 0) {
    kill(stand_in);
    if (interrupt > 0)
      await(interrupt);
    else
      process_wait(stand_in);
  }
  return 0;
}
