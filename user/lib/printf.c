// Printing to a descriptor. A call's output is gathered into one write where it fits, so
// that lines from different processes do not mix. Nothing is held back between calls.
#include "user/user.h"
#include "user/lib/format.h"

struct gathered {
  int fd;
  int length;
  char text[256]; // on a stack that may be one page
};

static void gather(void *context, const char *text, long n)
{
  struct gathered *out = context;
  for (long i = 0; i < n; i++) {
    if (out->length == sizeof out->text) {
      write(out->fd, out->text, out->length);
      out->length = 0;
    }
    out->text[out->length++] = text[i];
  }
}

static void print_to(int fd, const char *format, va_list arguments)
{
  struct gathered out;
  out.fd = fd;
  out.length = 0;
  rouse_format(gather, &out, format, arguments);
  if (out.length > 0)
    write(fd, out.text, out.length);
}

void printf(const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  print_to(1, format, arguments);
  va_end(arguments);
}

void fprintf(int fd, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  print_to(fd, format, arguments);
  va_end(arguments);
}
