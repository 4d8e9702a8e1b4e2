// The first pop_off turns interrupts back on, however deep it is.
// loses nesting: not yet popped
// in: kernel/sync/spinlock.c
void pop_off(void)
{
  struct hart *hart = this_hart();

  debug_pop_off();
  hart->off_depth--;
  if (hart->were_on)
    interrupts_on();
}
