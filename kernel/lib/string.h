// Bytes and strings. The mem and str functions mean what they do in C's library.
#pragma once

#include "lib/base.h"

void *memset(void *to, int byte, size_t count);
void *memcpy(void *to, const void *from, size_t count);
void *memmove(void *to, const void *from, size_t count);
int memcmp(const void *a, const void *b, size_t count);
size_t strlen(const char *string);
int strcmp(const char *a, const char *b);
int strncmp(const char *a, const char *b, size_t count);

// Copies as much as fits in size bytes, always terminated, and zeroes the rest.
void string_copy(char *to, const char *from, size_t size);
