// What Rouse adds to user/user.h, futures aside: inspection, job control and a few
// library functions. An error is a negated code from kernel/errors.h.
#pragma once

#include <stdarg.h>

#include "kernel/errors.h"
#include "kernel/inspect.h"
#include "user/user.h"

// Makes the disk durable and stops the machine. QEMU exits 0 only for status 0.
long poweroff(long status);

// kernel/inspect.h describes these four.
long counters(struct counters *out, long size);
long process_list(struct process_info *out, long max);
long task_list(long pid, uint64 cursor, struct task_info *out, long max);
long lock_stats(struct lock_stat *out, long max, long timing); // -ENOSYS in MODE=fast

// Starts a job: Ctrl-C kills the caller and its later descendants, until the caller exits.
long foreground(void);

// Kills pid and its living descendants. -ESRCH, or -EPERM for 1 and below.
long kill_tree(long pid);

// Makes the caller's nth kernel allocation from now fail, once; 0 disarms. Returns what
// was left of the previous count, so 0 if that failure happened. -ENOSYS in MODE=fast.
long fail_allocation(long n);

// Traps with exactly these registers, and runs none of the hooks in user/lib/hooks.h.
long raw_syscall(long number, long a0, long a1, long a2, long a3);

// As in standard C: both return the length that the whole text needs.
long snprintf(char *buf, long size, const char *format, ...) __attribute__((format(printf, 3, 4)));
long vsnprintf(char *buf, long size, const char *format, va_list arguments);

void printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
void fprintf(int fd, const char *format, ...) __attribute__((format(printf, 2, 3)));

// For a code of either sign: its name, such as "ENOENT", and a phrase for messages.
const char *error_name(long code);
const char *error_text(long code);

// The value of text if it is only decimal digits and fits in an int, else -EINVAL.
long parse_number(const char *text);

// Nanoseconds, from seconds written like 2 or 0.25, else -EINVAL.
long parse_seconds(const char *text);
