// What the parts of the coroutine library share, and what a debugger needs to know of them.
#pragma once

#include "kernel/inspect.h"
#include "user/async.h"

// What context_switch saves: the registers that a C call must preserve, and tp.
struct context {
  uint64 ra, sp, tp;
  uint64 s[12];
  uint64 fs[12];
};

enum coroutine_state {
  COROUTINE_READY,
  COROUTINE_RUNNING,
  COROUTINE_PARKED,
  COROUTINE_DONE,
};

// This lies just above its own stack, where an overflow cannot reach it.
struct coroutine {
  struct stack_label label; // tp points here, so that the kernel can name it after a fault
  struct context context;   // valid unless it is running
  enum coroutine_state state;
  const char *waits_for;           // while it is parked
  struct coroutine *older, *newer; // in coroutine_list

  struct coroutine_queue *queue; // the ready queue, one that it waits in, or null
  struct coroutine *previous, *next;
  struct claim *awaited;    // the task that it is parked on
  struct coroutine *joined; // the coroutine that it is parked on
  void *item;               // what it waits to send, or where it waits to receive
  long wake_result;         // what coroutine_park will return

  long (*function)(void *);
  void *argument;
  long result;
  void *memory; // the block that holds the stack and this; null for main
  struct coroutine *joiner;
  struct claim *loans; // the spawned tasks that point into its stack
  int cancelled;
  int detached;
};

// The library's record of a kernel task.
struct claim {
  long handle;
  long result;              // -EPENDING until the task is collected
  struct coroutine *waiter; // parked on it, or null
  struct claim *next;       // in its bucket of the table
  struct claim *next_loan;
  struct claim **loan_link; // what points to this in a list of loans, or null
};

// context.S
void context_switch(struct context *save, const struct context *load);
void context_start(void); // where a new context begins: calls the function in s1

// scheduler.c
extern struct coroutine *coroutine_list;    // all that are not yet freed, newest first
extern struct coroutine *coroutine_current; // null while the scheduler runs
extern long coroutines_alive;               // those that have not returned, main included

// Makes the caller wait, in queue if that is not null, and returns what its waker passed.
long coroutine_park(struct coroutine_queue *queue, const char *waits_for);
void coroutine_wake(struct coroutine *coroutine, long result);

// Gives a new coroutine the stack from bottom to its own address, and makes it ready.
void coroutine_start(struct coroutine *coroutine, void *bottom);
void coroutine_free(struct coroutine *coroutine);

// Prints "coroutine NAME problem" and ends the process with status -1.
__attribute__((noreturn)) void coroutine_abort(const struct coroutine *coroutine,
                                               const char *problem);

#define CANARY_WORDS 8 // under each stack

// await.c
extern long tasks_awaited; // how many coroutines are parked on the kernel

void tasks_submit(void);                     // spawns the batch
void tasks_collect(long deadline);           // wakes the coroutines whose tasks have finished
void task_interrupt(struct claim *claim);    // cancels an awaited task and wakes its waiter
void tasks_recall(struct coroutine *lender); // cancels its loans
void tasks_forget(void);                     // for a child after fork

// claims.c: a table of claims by handle
void claims_reserve(void); // grows a crowded table; the others never allocate
void claims_add(struct claim *claim);
struct claim *claims_find(long handle);
void claims_remove(struct claim *claim);
void claims_clear(void);
