// The slots are in pages. Those after the first are added as needed, and freed with the last
// handle.
#include "async/handles.h"

#include "async/executor.h"
#include "mm/page.h"

static uint64 serials = 1; // atomic

static union handle_slot *slot_at(const struct handles *handles, uint64 slot)
{
  return &handles->pages[slot / SLOTS_PER_PAGE][slot % SLOTS_PER_PAGE];
}

int handles_add(struct handles *handles, struct task *task)
{
  uint64 slot = handles->used;

  if (handles->live < handles->used) {
    slot = handles->first_free;
    handles->first_free = slot_at(handles, slot)->next_free / 2;
  } else {
    if (slot % SLOTS_PER_PAGE == 0) {
      union handle_slot *page = slot == 0 ? handles->first_page : page_alloc();
      if (!page)
        return -ENOMEM;
      handles->pages[slot / SLOTS_PER_PAGE] = page;
    }
    handles->used++;
  }
  handles->live++;
  slot_at(handles, slot)->task = task;
  task->handle = (int64)(relaxed_add(&serials, 1) * MAX_FUTURES + slot);
  return 0;
}

static APART void handles_free_pages(struct handles *handles)
{
  for (uint64 slot = SLOTS_PER_PAGE; slot < handles->used; slot += SLOTS_PER_PAGE)
    page_free(handles->pages[slot / SLOTS_PER_PAGE]);
  handles->used = 0;
}

void handles_remove(struct handles *handles, struct task *task)
{
  uint64 slot = (uint64)task->handle % MAX_FUTURES;

  slot_at(handles, slot)->next_free = 2 * handles->first_free + 1;
  handles->first_free = slot;
  if (--handles->live == 0 && handles->used > SLOTS_PER_PAGE)
    handles_free_pages(handles);
}

struct task *handles_at(const struct handles *handles, uint64 slot)
{
  union handle_slot entry = *slot_at(handles, slot);

  return entry.next_free % 2 == 1 ? NULL : entry.task;
}

struct task *handles_find(const struct handles *handles, int64 handle)
{
  uint64 slot = (uint64)handle % MAX_FUTURES;
  struct task *task = slot < handles->used ? handles_at(handles, slot) : NULL;

  return task && task->handle == handle ? task : NULL;
}
