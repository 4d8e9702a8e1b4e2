// Numbers from the command line, where atoi would take a typing mistake for 0.
#include "user/rouse.h"

long parse_number(const char *text)
{
  long value = 0;
  do {
    if (*text < '0' || *text > '9')
      return -EINVAL;
    value = value * 10 + (*text - '0');
    if (value > __INT_MAX__)
      return -EINVAL;
  } while (*++text);
  return value;
}
