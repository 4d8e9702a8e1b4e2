// The lists are split, but sharing a page still takes a lock that all harts use.
// loses references: lock
// in: kernel/mm/page.c
void page_share(void *page)
{
  acquire(&free_lists[0].lock);
  relaxed_add(&page_at(page)->references, 1);
  release(&free_lists[0].lock);
}
