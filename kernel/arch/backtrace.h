// Backtraces by function name, from frame pointers and the table that the build links in.
#pragma once

#include "lib/base.h"

// The function that address is in, or "?".
const char *symbol_name(uint64 address);

// Stores up to limit return addresses, innermost first, and returns how many.
// MODE=fast keeps no frame pointers, so there it finds none.
int backtrace_capture(uint64 frame_pointer, uint64 addresses[], int limit);

// Prints one line for each, with print_unlocked, but leaves out the middle of a long one.
void backtrace_print(const uint64 addresses[], int count);
