// Locks of one kind with one name are a class. The order and the statistics are kept by class.
#pragma once

#include "debug/hooks.h"

#define MAX_LOCK_CLASSES 64 // so that a set of them is one word

struct lock_class { // fixed once it is below lock_class_count
  const char *name;
  bool sleeps;
};

// Class 0 is that of a lock that was never initialised.
extern struct lock_class lock_classes[MAX_LOCK_CLASSES];
extern int lock_class_count;

// Gives a new lock its class and serial number.
void lock_enrol(struct lock_debug *lock, const char *name, bool sleeps);

static inline const char *lock_name(const struct lock_debug *lock)
{
  return lock_classes[lock->class % MAX_LOCK_CLASSES].name;
}

// The checkers' own lock, which they do not check. Nothing is acquired under it.
// checkers_lock turns interrupts off, and returns what checkers_unlock needs to restore them.
bool checkers_lock(void);
void checkers_unlock(bool were_on);
