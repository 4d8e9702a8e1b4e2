// Stands in for kernel/arch/hart.h on the host, where there is one thread and no hart.
#pragma once

#include "arch/layout.h"
#include "lib/base.h"

struct hart;
struct thread;

struct thread *current_thread(void);
