// The time, in nanoseconds since boot, and each hart's one timer interrupt.
#pragma once

#include "lib/base.h"

int64 clock_now(void);

// The deadline that is delay from now, or FOREVER if that is too far to tell. delay >= 0.
int64 clock_after(int64 delay);

// Has this hart interrupted at the deadline, unless it will be sooner. Interrupts must be off.
void clock_interrupt_by(int64 deadline);

// Ends a timer interrupt. Each earlier request is forgotten, so ask again for those still due.
void clock_acknowledge(void);
