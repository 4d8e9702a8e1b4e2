// Turns a format and its arguments into pieces of text. It keeps no state and no
// large buffer, since it runs on one-page stacks.
#include <stdbool.h>

#include "user/user.h"
#include "user/lib/format.h"

struct output {
  format_sink *sink;
  void *context;
  long length; // so far
};

struct conversion {
  bool left, zeros, wide;
  int width;
  int precision; // negative if there is none
  char letter;
};

static void emit(struct output *out, const char *text, long n)
{
  if (n > 0)
    out->sink(out->context, text, n);
  out->length += n;
}

static void emit_repeated(struct output *out, char c, long n)
{
  for (; n > 0; n--)
    emit(out, &c, 1);
}

// Zeros go between the prefix and the text, and spaces outside both.
static void emit_field(struct output *out, const struct conversion *how, const char *prefix,
                       const char *text, long n)
{
  long padding = how->width - n - strlen(prefix);
  if (!how->left && !how->zeros)
    emit_repeated(out, ' ', padding);
  emit(out, prefix, strlen(prefix));
  if (!how->left && how->zeros)
    emit_repeated(out, '0', padding);
  emit(out, text, n);
  if (how->left)
    emit_repeated(out, ' ', padding);
}

static void emit_number(struct output *out, const struct conversion *how, const char *prefix,
                        uint64 value)
{
  const char *symbols = how->letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
  uint base = strchr("xXp", how->letter) ? 16 : 10;
  int least = how->letter == 'p' ? 16 : 1;
  char digits[20];
  char *end = digits + sizeof digits, *first = end;
  for (; value > 0 || end - first < least; value /= base)
    *--first = symbols[value % base];
  emit_field(out, how, prefix, first, end - first);
}

static void emit_string(struct output *out, const struct conversion *how, const char *text)
{
  if (!text)
    text = "(null)";
  long n = 0;
  while (n != how->precision && text[n])
    n++;
  emit_field(out, how, "", text, n);
}

// Returns false if the letter names no conversion.
static bool emit_argument(struct output *out, const struct conversion *how, va_list *arguments)
{
  if (strchr("di", how->letter)) {
    long value = how->wide ? va_arg(*arguments, long) : va_arg(*arguments, int);
    emit_number(out, how, value < 0 ? "-" : "", value < 0 ? -(uint64)value : (uint64)value);
  } else if (strchr("uxX", how->letter)) {
    emit_number(out, how, "", how->wide ? va_arg(*arguments, uint64) : va_arg(*arguments, uint));
  } else if (how->letter == 'p') {
    emit_number(out, how, "0x", (uint64)va_arg(*arguments, void *));
  } else if (how->letter == 's') {
    emit_string(out, how, va_arg(*arguments, const char *));
  } else if (how->letter == 'c') {
    char c = (char)va_arg(*arguments, int);
    emit_field(out, how, "", &c, 1);
  } else if (how->letter == '%') {
    emit(out, "%", 1);
  } else {
    return false;
  }
  return true;
}

static const char *parse_size(const char *next, int *size, va_list *arguments)
{
  if (*next == '*') {
    *size = va_arg(*arguments, int);
    return next + 1;
  }
  for (*size = 0; *next >= '0' && *next <= '9'; next++)
    *size = *size * 10 + (*next - '0');
  return next;
}

// Reads what follows a %, and returns where the conversion ends.
static const char *parse_conversion(const char *next, struct conversion *how, va_list *arguments)
{
  *how = (struct conversion){.precision = -1};
  for (; *next == '-' || *next == '0'; next++) {
    how->left |= *next == '-';
    how->zeros |= *next == '0';
  }
  next = parse_size(next, &how->width, arguments);
  if (how->width < 0) {
    how->left = true;
    how->width = -how->width;
  }
  if (*next == '.')
    next = parse_size(next + 1, &how->precision, arguments);
  for (; *next == 'l' || *next == 'z'; next++)
    how->wide = true;
  if (how->wide && !strchr("diuxX", *next)) {
    how->letter = 'u';
    return next;
  }
  how->letter = *next;
  return *next ? next + 1 : next;
}

long rouse_format(format_sink *sink, void *context, const char *format, va_list arguments)
{
  struct output out = {sink, context, 0};
  va_list rest;
  va_copy(rest, arguments);
  while (*format) {
    const char *start = format;
    if (*format == '%') {
      struct conversion how;
      format = parse_conversion(format + 1, &how, &rest);
      if (emit_argument(&out, &how, &rest))
        continue;
    }
    while (*format && *format != '%')
      format++;
    emit(&out, start, format - start);
  }
  va_end(rest);
  return out.length;
}
