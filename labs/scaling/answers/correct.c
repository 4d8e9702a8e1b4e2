// Steals a few pages, one at a time, from the next hart round; counts by compare-and-swap.
// in: kernel/mm/page.c
static struct page *page_steal(void)
{
  struct page *page, *extra, *last;

  for (int step = 1; step <= hart_count; step++) {
    struct free_list *victim = &free_lists[(this_hart()->index + step) % hart_count];
    if (!free_list_take(victim, &page, &last, 1))
      continue;
    for (int i = 0; i < 3 && free_list_take(victim, &extra, &last, 1); i++)
      free_list_give(own_list(), extra, extra, 1);
    return page;
  }
  return NULL;
}

void page_share(void *page)
{
  uint32 *count = &page_at(page)->references;
  uint32 seen = relaxed_load(count);

  while (!__atomic_compare_exchange_n(count, &seen, seen + 1, false, __ATOMIC_SEQ_CST,
                                      __ATOMIC_SEQ_CST))
    continue;
}
