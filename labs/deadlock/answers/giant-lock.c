// One lock for every free list: no order to get wrong, and no parallelism.
// loses still-parallel: contention
// in: kernel/mm/page.c
static struct free_list *own_list(void)
{
  return &free_lists[0];
}
