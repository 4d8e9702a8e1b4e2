// Reading a length of time as a person types it.
#include "user/async.h"

static int is_digit(char c)
{
  return c >= '0' && c <= '9';
}

long seconds_parse(const char *text)
{
  const long too_many = FOREVER / SECOND;
  long seconds = 0;
  long fraction = 0;
  int digits = 0;

  while (*text == ' ')
    text++;
  for (; is_digit(*text); text++, digits++)
    if (seconds < too_many)
      seconds = seconds * 10 + (*text - '0');
  if (*text == '.') {
    text++;
    for (long unit = SECOND / 10; is_digit(*text); text++, digits++, unit /= 10)
      fraction += unit * (*text - '0');
  }
  if (*text == 's' || *text == 'S')
    text++;
  while (*text == ' ')
    text++;

  if (digits == 0 || *text)
    return -EINVAL;
  return seconds < too_many ? seconds * SECOND + fraction : FOREVER;
}
