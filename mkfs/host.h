// What mkfs and fsck need from the host: messages, memory and whole writes.
#pragma once

#include <stddef.h>
#include <sys/types.h>

#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

extern const char *const program_name; // each program defines it

// Prints "PROGRAM: message" on standard error. fail then exits with status 1.
void complain(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);

// Zeroed memory, and a block with a new size. Neither returns null.
void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);

// Writes every byte and returns 0, or returns -1 with errno set.
int write_at(int fd, const void *data, size_t size, off_t offset);
