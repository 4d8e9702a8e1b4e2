// Running a list. Commands joined by | form a pipeline, pipelines joined by && and ||
// form a chain, and each chain ends in ; or &.
//
// At the console each pipeline is a job: one child leads it and calls foreground(), so
// Ctrl-C kills that child and its descendants, and neither the shell nor other jobs.
#include "user/sh/shell.h"

#define STATUS_KILLED (-1)
// How a job's leader passes on a command's STATUS_KILLED, when it was not killed itself.
#define STATUS_KILLED_WITHIN (-__INT_MAX__ - 1)

static bool interrupted; // by Ctrl-C, which drops the rest of the line

static struct command *pipeline_last(struct command *command)
{
  while (command->connector == TOKEN_PIPE)
    command = command->next;
  return command;
}

static struct command *chain_last(struct command *command)
{
  while (command->connector < TOKEN_SEMICOLON)
    command = command->next;
  return command;
}

// Turns the calling child into the command.
static __attribute__((noreturn)) void command_become(struct command *command)
{
  if (!command->group)
    command_exec(command);
  if (!command_redirect(command))
    exit(1);
  list_run(command->group);
  exit(shell.status);
}

// Starts a command that reads *input, if that is a descriptor. If the command is piped to
// another, leaves in *input what that one should read.
static bool stage_start(struct command *command, int *input)
{
  int ends[2] = {-1, -1};
  if (command->connector == TOKEN_PIPE && pipe(ends) < 0) {
    shell_error("cannot make a pipe");
    return false;
  }
  command->pid = process_start();
  if (command->pid == 0) {
    if (*input >= 0)
      descriptor_move(*input, 0);
    if (ends[1] >= 0) {
      close(ends[0]);
      descriptor_move(ends[1], 1);
    }
    command_become(command);
  }
  if (*input >= 0)
    close(*input);
  if (ends[1] >= 0)
    close(ends[1]);
  *input = ends[0];
  return command->pid > 0;
}

// Waits for every stage, and returns the status of the last.
static int stages_run(struct command *first)
{
  struct command *end = pipeline_last(first)->next, *unstarted = first;
  int input = -1, status = 0;
  while (unstarted != end && stage_start(unstarted, &input))
    unstarted = unstarted->next;
  if (input >= 0)
    close(input);
  for (struct command *stage = first; stage != unstarted; stage = stage->next)
    status = process_wait(stage->pid);
  return unstarted == end ? status : STATUS_CANNOT_RUN;
}

// If more follows on the line, the shell must tell Ctrl-C from a command that crashed.
// The leader then stays to watch. Otherwise a lone command can lead its own job.
static int job_run(struct command *first)
{
  int leader = process_start();
  if (leader < 0)
    return STATUS_CANNOT_RUN;
  if (leader == 0) {
    foreground();
    if (!first->next)
      command_become(first);
    int status = stages_run(first);
    exit(status == STATUS_KILLED ? STATUS_KILLED_WITHIN : status);
  }
  int status = process_wait(leader);
  interrupted = status == STATUS_KILLED;
  return status == STATUS_KILLED_WITHIN ? STATUS_KILLED : status;
}

static int pipeline_run(struct command *first)
{
  if (first->connector != TOKEN_PIPE && command_is_builtin(first)) {
    int status = command_run_builtin(first);
    interrupted = status == STATUS_KILLED;
    return status;
  }
  return shell.interactive ? job_run(first) : stages_run(first);
}

static void chain_run(struct command *pipeline)
{
  bool wanted = true;
  for (;;) {
    if (wanted)
      shell.status = pipeline_run(pipeline);
    struct command *last = pipeline_last(pipeline);
    if (interrupted || last->connector >= TOKEN_SEMICOLON)
      return;
    wanted = (last->connector == TOKEN_AND) == (shell.status == 0);
    pipeline = last->next;
  }
}

// A background job's input is empty, so that it cannot take lines meant for the shell.
static void chain_start(struct command *first)
{
  int pid = process_start();
  if (pid == 0) {
    int ends[2];
    if (pipe(ends) == 0) {
      close(ends[1]);
      descriptor_move(ends[0], 0);
    }
    if (first->connector == TOKEN_BACKGROUND)
      command_become(first);
    chain_run(first);
    exit(shell.status);
  }
  if (pid > 0)
    job_add(pid);
  shell.status = pid > 0 ? 0 : STATUS_CANNOT_RUN;
}

void list_run(struct command *list)
{
  for (interrupted = false; list && !interrupted; list = chain_last(list)->next) {
    if (chain_last(list)->connector == TOKEN_BACKGROUND)
      chain_start(list);
    else
      chain_run(list);
    jobs_collect();
  }
}
