// Steals with its own list's lock held.
// loses thieves: deadlock
// in: kernel/mm/page.c
static struct page *page_steal(void)
{
  struct free_list *own = own_list();

  acquire(&own->lock);
  for (int i = 0; i < hart_count && !own->first; i++) {
    struct page *first, *last;
    if (&free_lists[i] == own)
      continue;
    own->count = free_list_take(&free_lists[i], &first, &last, STEAL_BATCH);
    if (own->count > 0) {
      last->next = NULL;
      own->first = first;
    }
  }
  struct page *page = own->first;
  if (page) {
    own->first = page->next;
    own->count--;
  }
  release(&own->lock);
  return page;
}
