// Locks taken in the wrong order: first as a warning, and then for real.
#include "gallery.h"

#include "arch/machine.h"
#include "lib/string.h"

static struct spinlock account, ledger, audit;
static struct sleeplock parent, child;

static void locks_init(void)
{
  spinlock_init(&account, "account");
  spinlock_init(&ledger, "ledger");
  spinlock_init(&audit, "audit");
  sleeplock_init(&parent, "directory");
  sleeplock_init(&child, "directory");
}

static NAMED void deposit(void)
{
  acquire(&account);
  acquire(&ledger);
  release(&ledger);
  release(&account);
}

static NAMED void reconcile(void)
{
  acquire(&ledger);
  acquire(&account);
  release(&account);
  release(&ledger);
}

static NAMED void inversion(void)
{
  locks_init();
  deposit();
  reconcile();
}

static NAMED void ledger_close(void)
{
  acquire(&ledger);
  acquire(&audit);
  release(&audit);
  release(&ledger);
}

static NAMED void audit_account(void)
{
  acquire(&audit);
  acquire(&account);
  release(&account);
  release(&audit);
}

static NAMED void three_locks(void)
{
  locks_init();
  deposit();
  ledger_close();
  audit_account();
}

static NAMED void walk_down(void)
{
  acquiresleep(&parent);
  acquiresleep(&child);
  releasesleep(&child);
  releasesleep(&parent);
}

static NAMED void walk_up(void)
{
  acquiresleep(&child);
  acquiresleep(&parent);
  releasesleep(&parent);
  releasesleep(&child);
}

static NAMED void parent_and_child(void)
{
  locks_init();
  walk_down(); // two of one class are no mistake, in one order
  walk_down();
  walk_up();
}

static NAMED void declared_order(void)
{
  locks_init();
  acquire(&output_lock);
  acquire(&account);
  release(&account);
  release(&output_lock);
}

// The order checker would speak first, so these do what the boot argument does.
static void order_checker_silence(void)
{
  string_copy(machine.options, "lock_order=0", sizeof machine.options);
}

static NAMED void spin_backwards(void)
{
  acquire(&ledger);
  meet();
  acquire(&account);
}

static NAMED void spin_deadlock(void)
{
  if (hart_count < 2) {
    printf("This one needs two harts: use CPUS=2 or more.\n");
    machine_power_off(2);
  }
  locks_init();
  order_checker_silence();
  partner_start(spin_backwards);
  acquire(&account);
  meet();
  acquire(&ledger);
}

static NAMED void sleep_backwards(void)
{
  acquiresleep(&child);
  meet();
  acquiresleep(&parent);
}

static NAMED void sleep_deadlock(void)
{
  locks_init();
  order_checker_silence();
  partner_start(sleep_backwards);
  acquiresleep(&parent);
  meet();
  acquiresleep(&child);
}

const struct bug order_bugs[] = {
    {"inversion", inversion, "two locks are taken in both orders, with no deadlock yet"},
    {"three-locks", three_locks, "three orders, each harmless alone, make a cycle"},
    {"parent-and-child", parent_and_child, "two locks of one class are taken in both orders"},
    {"declared-order", declared_order, "a lock is taken under one that must come last"},
    {"spin-deadlock", spin_deadlock, "two harts each spin for the other's lock"},
    {"sleep-deadlock", sleep_deadlock, "two threads each sleep for the other's lock"},
    {NULL, NULL, NULL},
};
