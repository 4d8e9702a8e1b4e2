// The reports of broken context rules. Each works out which rule it was, and says why it is one.
#include "debug/context.h"

#include "arch/backtrace.h"

static _Noreturn void rule_end(const char *rule)
{
  print_unlocked("  rule: %s\n", rule);
  here_print();
  report_end();
}

// The newest lock held here, or null. Turns interrupts off, for good.
static const struct lock_debug *newest_held(void)
{
  interrupts_off();
  return this_hart_debug()->held ? this_hart_debug()->held : current_thread()->debug.held;
}

void context_report_interrupts_on(void)
{
  interrupts_off();
  if (this_hart_debug()->held)
    panic_begin("interrupts are on under spinlock \"%s\"", lock_name(this_hart_debug()->held));
  else
    panic_begin("interrupts are on between push_off and pop_off");
  rule_end("only the last pop_off turns them on, or a handler could spin for its own hart's lock");
}

void context_report_release(struct spinlock *lock)
{
  interrupts_off();
  const struct hart *holder = relaxed_load(&lock->holder);

  if (holder == this_hart())
    context_report_interrupts_on();
  panic_begin("releasing spinlock \"%s\", which this hart does not hold", lock_name(&lock->debug));
  if (holder)
    print_unlocked("  hart %d holds it, taken in %s\n", holder->index, lock_taker(&lock->debug));
  else if (lock->debug.taken_at)
    print_unlocked("  it is free, and was last taken in %s\n", lock_taker(&lock->debug));
  rule_end("each acquire has one release, on the same hart");
}

void context_report_sleeplock_release(struct sleeplock *lock)
{
  const struct thread *holder = relaxed_load(&lock->holder);

  panic_begin("releasing sleep-lock \"%s\", which this thread does not hold",
              lock_name(&lock->debug));
  if (holder) {
    print_unlocked("  ");
    thread_print(holder);
    print_unlocked(" holds it, taken in %s\n", lock_taker(&lock->debug));
  }
  rule_end("each acquiresleep has one releasesleep, by the same thread");
}

void context_report_pop_off(void)
{
  if (interrupts_off() && this_hart()->off_depth > 0)
    context_report_interrupts_on();
  panic_begin("pop_off without a matching push_off");
  rule_end("each push_off has one pop_off; those of acquire are for release");
}

void context_report_sleep(const char *what, struct spinlock *released)
{
  interrupts_off();
  const struct lock_debug *held = this_hart_debug()->held;
  const struct task *task = current_thread()->debug.task;

  if (released && held == &released->debug)
    held = held->below;
  if (this_hart_debug()->in_interrupt) {
    panic_begin("%s may sleep, and was called in an interrupt", what);
    rule_end("a handler has no thread of its own to put to sleep");
  }
  if (task) {
    panic_begin("%s may sleep, and was called in a poll of \"%s\"", what, task->future->type->name);
    rule_end("a poll returns PENDING instead, or its process's other tasks would wait too");
  }
  if (held)
    panic_begin("%s may sleep, and was called under spinlock \"%s\"", what, lock_name(held));
  else
    panic_begin("%s may sleep, and was called between push_off and pop_off", what);
  rule_end("a thread keeps its hart for as long as it keeps interrupts off");
}

void context_report_switch(void)
{
  const struct lock_debug *held = this_hart_debug()->held->below;

  if (held)
    panic_begin("switching threads under spinlock \"%s\"", lock_name(held));
  else
    panic_begin("switching threads between push_off and pop_off");
  rule_end("a thread keeps its hart for as long as it keeps interrupts off");
}

void context_report_pending(const struct kfuture *future)
{
  const struct lock_debug *held = newest_held();
  const char *name = future->type->name, *poll = symbol_name((uint64)future->type->poll);

  if (held) {
    panic_begin("future \"%s\" (%s) returned PENDING holding \"%s\"", name, poll, lock_name(held));
    rule_end("a poll lets go of every lock, since the next poll may be a long way off");
  }
  panic_begin("future \"%s\" (%s) returned PENDING with no waker registered", name, poll);
  rule_end("every such poll registers context->waker, or nothing would poll it again");
}

void context_report_user(void)
{
  const struct lock_debug *held = newest_held();

  if (held)
    panic_begin("going to user mode holding \"%s\"", lock_name(held));
  else
    panic_begin("going to user mode after a push_off with no pop_off");
  rule_end("a system call lets go of every lock, since the program may never make another");
}
