// Formatting into memory. The standard names are weak, so a program may have its own.
#include "user/rouse.h"
#include "user/lib/format.h"

struct space {
  char *next;
  long room; // not counting the terminator
};

static void store(void *context, const char *text, long n)
{
  struct space *space = context;
  for (long i = 0; i < n && space->room > 0; i++, space->room--)
    *space->next++ = text[i];
}

long rouse_vsnprintf(char *buf, long size, const char *format, va_list arguments)
{
  struct space space = {buf, size - 1};
  long length = rouse_format(store, &space, format, arguments);
  if (size > 0)
    *space.next = '\0';
  return length;
}

__attribute__((weak)) long vsnprintf(char *buf, long size, const char *format, va_list arguments)
{
  return rouse_vsnprintf(buf, size, format, arguments);
}

__attribute__((weak)) long snprintf(char *buf, long size, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  long length = rouse_vsnprintf(buf, size, format, arguments);
  va_end(arguments);
  return length;
}
