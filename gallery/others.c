// Mistakes that break no rule about locks, and show only in what they do.
#include "gallery.h"

struct node {
  struct node *next;
};

static struct node *stack; // which no lock guards

// Turning interrupts off stops no other hart. It only keeps the scheduler's lock from ordering the
// two pushes by chance, which would hide the race from MODE=race.
static NAMED void stack_push(struct node *node)
{
  if (hart_count > 1)
    push_off();
  node->next = stack;
  meet();
  stack = node;
  meet();
  if (hart_count > 1)
    pop_off();
}

static NAMED void partner_push(void)
{
  static struct node node;

  stack_push(&node);
}

static NAMED void lost_update(void)
{
  static struct node node;
  int count = 0;

  partner_start(partner_push);
  stack_push(&node);
  for (const struct node *each = stack; each; each = each->next)
    count++;
  if (count != 2)
    panic("lost update: 2 nodes were pushed, and the list has %d", count);
}

static struct {
  struct sleeplock owner;
  struct spinlock lock; // guards the rest
  struct channel finished;
  bool is_finished;
} printer;

static NAMED void printer_finish(void)
{
  meet();
  acquire(&printer.lock);
  printer.is_finished = true;
  wakeup(&printer.finished);
  release(&printer.lock);
  meet();
  acquiresleep(&printer.owner);
}

static NAMED void lost_wakeup(void)
{
  sleeplock_init(&printer.owner, "printer owner");
  spinlock_init(&printer.lock, "printer");
  channel_init(&printer.finished, "page printed", &printer.lock);
  partner_start(printer_finish);
  printf("This one hangs. Ctrl-T shows why, and Ctrl-A X leaves.\n");

  acquiresleep(&printer.owner);
  acquire(&printer.lock);
  bool must_wait = !printer.is_finished;
  release(&printer.lock); // the wakeup falls between the test and the sleep
  meet();
  meet();
  acquire(&printer.lock);
  if (must_wait)
    sleep(&printer.finished, &printer.lock);
  release(&printer.lock);
  releasesleep(&printer.owner);
}

static NAMED void unlocked_wakeup(void)
{
  spinlock_init(&printer.lock, "printer");
  channel_init(&printer.finished, "page printed", &printer.lock);
  wakeup(&printer.finished);
}

static NAMED int list_length(const struct node *node)
{
  int rest = node ? list_length(node->next) : -1;

  asm volatile("" : "+r"(rest)); // or the compiler would make a loop of it
  return rest + 1;
}

static NAMED void stack_overflow_bug(void)
{
  static struct node ring = {&ring};

  list_length(&ring);
}

const struct bug other_bugs[] = {
    {"lost-update", lost_update, "two threads push on a list with no lock"},
    {"lost-wakeup", lost_wakeup, "the lock is released between the test and the sleep"},
    {"unlocked-wakeup", unlocked_wakeup, "wakeup is called without the channel's lock"},
    {"stack-overflow", stack_overflow_bug, "a recursion has no end"},
    {NULL, NULL, NULL},
};
