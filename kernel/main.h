// Where boot.S enters C, and where a kernel built with extra sources joins in.
#pragma once

#include <stdbool.h>

#include "types.h"

struct hart;

_Noreturn void boot_hart_main(uint64 hart_id, const void *device_tree);
_Noreturn void other_hart_main(struct hart *hart);

// Called once all is set up, before the other harts start, so it may create and start threads.
// Returns whether to go on and run /init. The kernel's own does nothing; a test's replaces it.
bool kernel_variant(void);
