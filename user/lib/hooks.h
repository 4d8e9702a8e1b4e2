// Where a library that batches futures hooks into the system-call stubs. Both start null.
#pragma once

// Runs before every call but raw_syscall, so that batched futures reach the kernel first.
// The hook must clear this pointer before it makes calls through the stubs itself.
extern void (*rouse_before_call)(void);

// Runs in the child, before fork returns there.
extern void (*rouse_after_fork)(void);
