// Seeded preemption, for `make replay` and `make chaos`. It is off unless booted with seed=N.
#pragma once

#include "lib/base.h"

struct spinlock;

void replay_init(void);

// A place where the seed may give the other harts a turn. Interrupts must be off.
void replay_point(void);

// Gives the other harts a turn, since this one can do nothing until they have had one.
void replay_spinning(void);

// Adds to the record of who took which lock in what order, and is a replay_point.
void replay_acquired(const struct spinlock *lock);

// Prints a digest of that record, by which two runs can be compared.
void replay_summary(void);
