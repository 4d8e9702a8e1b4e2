// Steals without the other list's lock.
// loses pages-still-locked: data race
// in: kernel/mm/page.c
static struct page *page_steal(void)
{
  for (int i = 0; i < hart_count; i++) {
    struct page *page = free_lists[i].first;
    if (page) {
      free_lists[i].first = page->next;
      free_lists[i].count--;
      return page;
    }
  }
  return NULL;
}
