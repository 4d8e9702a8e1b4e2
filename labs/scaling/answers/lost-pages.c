// Steals a batch, and keeps only its first page.
// loses conservation: lost pages|could allocate only
// in: kernel/mm/page.c
static struct page *page_steal(void)
{
  struct page *first, *last;

  for (int i = 0; i < hart_count; i++)
    if (free_list_take(&free_lists[i], &first, &last, STEAL_BATCH) > 0)
      return first;
  return NULL;
}
