// Both programs do one job and exit, so running out of memory simply ends them.
#include "host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void message_print(const char *format, va_list arguments)
{
  fprintf(stderr, "%s: ", program_name);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

void complain(const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  message_print(format, arguments);
  va_end(arguments);
}

void fail(const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  message_print(format, arguments);
  va_end(arguments);
  exit(1);
}

void *allocate(size_t count, size_t size)
{
  void *memory = calloc(count ? count : 1, size);
  if (!memory)
    fail("out of memory");
  return memory;
}

void *reallocate(void *memory, size_t count, size_t size)
{
  memory = realloc(memory, count * size);
  if (!memory)
    fail("out of memory");
  return memory;
}

int write_at(int fd, const void *data, size_t size, off_t offset)
{
  for (size_t done = 0; done < size;) {
    ssize_t written = pwrite(fd, (const char *)data + done, size - done, offset + done);
    if (written < 0)
      return -1;
    done += written;
  }
  return 0;
}
