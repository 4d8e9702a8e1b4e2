// The kernel's messages, whole even when several harts print at once.
#pragma once

#include "sync/spinlock.h"

extern struct spinlock output_lock; // guards the UART's transmitter

void printf_init(void);
void printf(const char *format, ...) PRINTF_LIKE(1, 2);
