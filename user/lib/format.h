// The one formatter, under printf and snprintf. Library code calls it by these names,
// since a program may have an snprintf of its own.
//
// A conversion is %[-0][width][.precision][l|ll|z] and then one of d i u x X p s c %.
// Width and precision may be *. Precision limits a string, and is ignored elsewhere.
// A lone %l is %lu, as in older xv6 source. Anything else is printed as it stands.
#pragma once

#include <stdarg.h>

// Takes the next n bytes of output, which are not terminated.
typedef void format_sink(void *context, const char *text, long n);

// Hands the text to sink piece by piece, and returns its whole length.
long rouse_format(format_sink *sink, void *context, const char *format, va_list arguments);

long rouse_vsnprintf(char *buf, long size, const char *format, va_list arguments);
