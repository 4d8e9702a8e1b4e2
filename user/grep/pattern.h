// Patterns with ^ $ . * and [classes], matched in time proportional to the line's length.
#pragma once

#include <stdbool.h>

#include "kernel/types.h"

#define MAX_STEPS 255

// A pattern is a row of steps, and a set of positions in that row is a set of bits.
// Position i means that the first i steps have matched.
struct positions {
  uint64 bits[(MAX_STEPS + 1) / 64];
};

struct pattern {
  bool at_start, at_end;
  int steps;
  struct positions accepts[256]; // for each byte, the steps that take it
  struct positions repeats;      // the steps that have a *
};

// Fills a zeroed pattern. Returns null, or what is wrong with the text.
const char *pattern_compile(struct pattern *pattern, const char *text, bool ignore_case);

bool pattern_match(const struct pattern *pattern, const char *line, long length);
