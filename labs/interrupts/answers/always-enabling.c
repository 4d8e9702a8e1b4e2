// The last pop_off turns interrupts on, even if they were off to begin with.
// loses restore: found them off
// in: kernel/sync/spinlock.c
void pop_off(void)
{
  debug_pop_off();
  if (--this_hart()->off_depth == 0)
    interrupts_on();
}
