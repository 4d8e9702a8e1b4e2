// Each hook passes its event to the checkers that want it.
#include "debug/hooks.h"

#include "debug/replay.h"

void debug_init(void)
{
  replay_init();
}

void debug_spinlock_init(struct spinlock *lock)
{
}

void debug_acquiring(struct spinlock *lock)
{
  replay_point();
}

void debug_spinning(struct spinlock *lock)
{
  replay_spinning();
}

void debug_acquired(struct spinlock *lock)
{
  replay_acquired(lock);
}

void debug_releasing(struct spinlock *lock)
{
}

void debug_pop_off(void)
{
  replay_point();
}

void debug_sleeplock_init(struct sleeplock *lock)
{
}

void debug_sleeplock_acquiring(struct sleeplock *lock)
{
}

void debug_sleeplock_acquired(struct sleeplock *lock)
{
}

void debug_sleeplock_releasing(struct sleeplock *lock)
{
}

void debug_may_sleep(const char *what, struct spinlock *held)
{
}

void debug_registered(struct waker *waker, const char *name)
{
}

void debug_waking(struct waker *waker, const char *name)
{
}

void debug_thread_ready(struct thread *thread)
{
}

void debug_switching(struct thread *from, struct thread *to)
{
}

void debug_task_woken(struct task *task)
{
}

void debug_task_polling(struct task *task)
{
}

void debug_task_polled(struct task *task)
{
}

void debug_future_polling(struct kfuture *future, struct waker *waker)
{
}

void debug_future_polled(struct kfuture *future, struct waker *waker)
{
}

void debug_interrupt_begin(int cause)
{
}

void debug_interrupt_end(int cause)
{
}

void debug_entering_user(void)
{
}

void debug_allocated(void *memory, size_t size)
{
}

void debug_freeing(void *memory, size_t size)
{
}

void debug_powering_off(void)
{
  replay_summary();
}
