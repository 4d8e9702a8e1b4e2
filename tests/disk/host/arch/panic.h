// Stands in for kernel/arch/panic.h on the host: assertions are on although the checkers are not.
#pragma once

#include "lib/base.h"

_Noreturn void panic(const char *format, ...) PRINTF_LIKE(1, 2);

#define assert(condition)                                                                          \
  ((condition) ? (void)0 : panic("%s:%d: assertion failed: %s", __FILE__, __LINE__, #condition))
