// Whole buffers and whole lines, on top of READ and WRITE futures.
#include <stdarg.h>

#include "kernel/types.h"
#include "user/user.h"
#include "user/rouse.h"
#include "user/async.h"

// One timeout, spread over the transfers of a call. The first transfer gets all of it, so that
// a call which needs only one reads the clock once.
struct budget {
  long timeout;
  long started; // 0 until the first transfer
};

static long budget_left(struct budget *budget)
{
  if (budget->timeout == FOREVER)
    return FOREVER;
  if (!budget->started) {
    budget->started = now();
    return budget->timeout;
  }
  long left = budget->timeout - (now() - budget->started);
  return left > 0 ? left : 0;
}

long await_read_exactly(int fd, void *buf, long n, long timeout)
{
  struct budget budget = {timeout, 0};
  long done = 0;
  do {
    long got = await_within(future_read(fd, (char *)buf + done, n - done), budget_left(&budget));
    if (got <= 0)
      return done > 0 ? done : got;
    done += got;
  } while (done < n);
  return done;
}

// A short write hides the error that ended it. Writing the rest brings that error out.
long await_write_all(int fd, const void *buf, long n, long timeout)
{
  struct budget budget = {timeout, 0};
  long done = 0;
  do {
    const char *rest = (const char *)buf + done;
    long put = await_within(future_write(fd, rest, n - done), budget_left(&budget));
    if (put < 0)
      return put;
    done += put;
  } while (done < n);
  return done;
}

long await_printf(int fd, const char *format, ...)
{
  char small[128];
  char *text = small;
  va_list arguments;

  va_start(arguments, format);
  long length = vsnprintf(small, sizeof small, format, arguments);
  va_end(arguments);
  if (length >= (long)sizeof small) {
    text = malloc(length + 1);
    if (!text)
      return -ENOMEM;
    va_start(arguments, format);
    vsnprintf(text, length + 1, format, arguments);
    va_end(arguments);
  }

  long result = await_write_all(fd, text, length, FOREVER);
  if (text != small)
    free(text);
  return result;
}

void line_reader_init(struct line_reader *reader, int fd, char *buf, long size)
{
  *reader = (struct line_reader){.fd = fd, .buf = buf, .size = size};
}

// Hands out the next length bytes, and the newline after them if the line is complete.
static long line_take(struct line_reader *reader, struct line *line, long length, int complete)
{
  char *text = reader->buf + reader->start;
  reader->start += length + complete;
  if (complete && length > 0 && text[length - 1] == '\r')
    length--;
  text[length] = 0;
  *line = (struct line){text, length, complete};
  return 1;
}

// Reads more, after moving what is left to the front. The last byte stays free for line_take.
static long line_reader_fill(struct line_reader *reader, long timeout)
{
  if (reader->start > 0) {
    reader->end -= reader->start;
    memmove(reader->buf, reader->buf + reader->start, (int)reader->end);
    reader->start = 0;
  }
  long room = reader->size - 1 - reader->end;
  long got = await_within(future_read(reader->fd, reader->buf + reader->end, room), timeout);
  if (got > 0)
    reader->end += got;
  return got;
}

long line_read(struct line_reader *reader, struct line *line, long timeout)
{
  struct budget budget = {timeout, 0};
  long length = 0;
  if (reader->size < 2)
    return -EINVAL;
  for (;;) {
    for (; reader->start + length < reader->end; length++)
      if (reader->buf[reader->start + length] == '\n')
        return line_take(reader, line, length, 1);
    if (length == reader->size - 1)
      return line_take(reader, line, length, 0);

    long got = line_reader_fill(reader, budget_left(&budget));
    if (got == 0 && length > 0)
      return line_take(reader, line, length, 0);
    if (got <= 0)
      return got;
  }
}
