// One directive is parsed into a struct field, turned into text, and padded.
#include "lib/format.h"

#include "lib/string.h"

struct field {
  void (*put)(char);
  size_t width, limit;
  bool left, is_long;
  char fill;
};

static void field_put(const struct field *field, const char *prefix, const char *text)
{
  size_t length = 0;

  while (length < field->limit && text[length])
    length++;
  size_t padding = field->width - min(field->width, strlen(prefix) + length);
  for (; padding > 0 && !field->left && field->fill == ' '; padding--)
    field->put(' ');
  while (*prefix)
    field->put(*prefix++);
  for (; padding > 0 && !field->left; padding--)
    field->put('0');
  for (size_t i = 0; i < length; i++)
    field->put(text[i]);
  for (; padding > 0; padding--)
    field->put(' ');
}

static void field_put_number(const struct field *field, const char *prefix, uint64 value, int base)
{
  char digits[24] = "";
  char *first = &digits[sizeof digits - 1];

  do {
    *--first = "0123456789abcdef"[value % base];
    value /= base;
  } while (value > 0);
  field_put(field, prefix, first);
}

// Reads what lies between the % and the conversion's letter, and returns where that letter is.
static const char *field_parse(struct field *field, const char *at, va_list *arguments)
{
  for (; *at == '-' || *at == '0'; at++) {
    if (*at == '-')
      field->left = true;
    else
      field->fill = '0';
  }
  for (; *at >= '0' && *at <= '9'; at++)
    field->width = field->width * 10 + (*at - '0');
  if (at[0] == '.' && at[1] == '*') {
    field->limit = va_arg(*arguments, int);
    at += 2;
  }
  for (; *at == 'l' || *at == 'z'; at++)
    field->is_long = true;
  return at;
}

static void field_convert(const struct field *field, char letter, va_list *arguments)
{
  if (letter == 'd') {
    int64 value = field->is_long ? va_arg(*arguments, int64) : va_arg(*arguments, int);
    field_put_number(field, value < 0 ? "-" : "", value < 0 ? -(uint64)value : (uint64)value, 10);
  } else if (letter == 'u' || letter == 'x') {
    uint64 value = field->is_long ? va_arg(*arguments, uint64) : va_arg(*arguments, uint);
    field_put_number(field, "", value, letter == 'u' ? 10 : 16);
  } else if (letter == 'p') {
    field_put_number(field, "0x", (uint64)va_arg(*arguments, void *), 16);
  } else if (letter == 's') {
    const char *text = va_arg(*arguments, const char *);
    field_put(field, "", text ? text : "(null)");
  } else if (letter == 'c') {
    field->put((char)va_arg(*arguments, int));
  } else {
    field->put(letter);
  }
}

void format_to(void (*put)(char), const char *format, va_list arguments)
{
  va_list rest;

  va_copy(rest, arguments);
  for (const char *at = format; *at; at++) {
    if (*at != '%') {
      put(*at);
      continue;
    }
    struct field field = {.put = put, .limit = (size_t)-1, .fill = ' '};
    at = field_parse(&field, at + 1, &rest);
    if (!*at)
      break;
    field_convert(&field, *at, &rest);
  }
  va_end(rest);
}
