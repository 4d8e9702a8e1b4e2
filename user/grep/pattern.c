// Matching never backtracks. It keeps the set of all positions in the pattern that the
// text so far could have reached, and moves the whole set on by one byte at a time.
#include "user/user.h"
#include "user/grep/pattern.h"

// Each is a list of ranges, as pairs of bytes.
static const struct {
  const char *name, *ranges;
} named_classes[] = {
    {"[:alnum:]", "09AZaz"},  {"[:alpha:]", "AZaz"},   {"[:blank:]", "  \t\t"},
    {"[:digit:]", "09"},      {"[:lower:]", "az"},     {"[:punct:]", "!/:@[`{~"},
    {"[:print:]", " ~"},      {"[:space:]", "  \t\r"}, {"[:upper:]", "AZ"},
    {"[:xdigit:]", "09AFaf"},
};

struct compiler {
  const char *next;
  bool ignore_case;
  bool takes[256]; // the bytes of the step being read
};

static void positions_add(struct positions *set, int position)
{
  set->bits[position / 64] |= 1UL << position % 64;
}

static void range_take(struct compiler *compiler, uchar first, uchar last)
{
  for (int byte = first; byte <= last; byte++) {
    compiler->takes[byte] = true;
    int lower = byte | ('a' - 'A');
    if (compiler->ignore_case && lower >= 'a' && lower <= 'z')
      compiler->takes[byte ^ ('a' - 'A')] = true;
  }
}

static const char *named_class_read(struct compiler *compiler)
{
  for (uint i = 0; i < sizeof named_classes / sizeof named_classes[0]; i++) {
    uint length = strlen(named_classes[i].name);
    if (memcmp(compiler->next, named_classes[i].name, length) == 0) {
      for (const char *range = named_classes[i].ranges; *range; range += 2)
        range_take(compiler, range[0], range[1]);
      compiler->next += length;
      return 0;
    }
  }
  return "unknown [:class:]";
}

static const char *range_read(struct compiler *compiler)
{
  const char *text = compiler->next;
  if (text[0] == '\0')
    return "missing ]";
  if (text[0] == '[' && text[1] == ':')
    return named_class_read(compiler);
  int last = text[1] == '-' && text[2] != ']' && text[2] != '\0' ? 2 : 0;
  range_take(compiler, text[0], text[last]);
  compiler->next += last + 1;
  return (uchar)text[0] > (uchar)text[last] ? "a range runs backwards" : 0;
}

// Reads what follows a [. A ] that comes first is an ordinary member.
static const char *class_read(struct compiler *compiler)
{
  bool negated = *compiler->next == '^';
  compiler->next += negated;
  do {
    const char *problem = range_read(compiler);
    if (problem)
      return problem;
  } while (*compiler->next != ']');
  compiler->next++;
  for (int byte = 0; byte < 256; byte++)
    compiler->takes[byte] ^= negated;
  return 0;
}

static const char *step_read(struct compiler *compiler)
{
  memset(compiler->takes, 0, sizeof compiler->takes);
  char c = *compiler->next++;
  if (c == '[')
    return class_read(compiler);
  if (c == '.') {
    range_take(compiler, 0, 255);
    return 0;
  }
  if (c == '\\') {
    c = *compiler->next++;
    if (!strchr("^$.*[]\\/-", c)) // other greps give \+, \( and \w a meaning
      return "\\ may come only before one of ^ $ . * [ ] \\ / -";
  }
  range_take(compiler, c, c);
  return 0;
}

const char *pattern_compile(struct pattern *pattern, const char *text, bool ignore_case)
{
  pattern->at_start = text[0] == '^';
  struct compiler compiler = {.next = text + pattern->at_start, .ignore_case = ignore_case};
  for (; *compiler.next && strcmp(compiler.next, "$") != 0; pattern->steps++) {
    if (pattern->steps == MAX_STEPS)
      return "more than 255 characters and classes";
    const char *problem = step_read(&compiler);
    if (problem)
      return problem;
    for (int byte = 0; byte < 256; byte++) {
      if (compiler.takes[byte])
        positions_add(&pattern->accepts[byte], pattern->steps);
    }
    for (; *compiler.next == '*'; compiler.next++)
      positions_add(&pattern->repeats, pattern->steps);
  }
  pattern->at_end = *compiler.next == '$';
  return 0;
}

// A repeated step may match nothing, so whoever reaches it also reaches the next position.
static void positions_skip(struct positions *set, const struct pattern *pattern)
{
  uint64 carry = 0;
  for (int i = 0; i <= pattern->steps / 64; i++) {
    uint64 reached = carry | set->bits[i];
    for (uint64 more = reached; more; reached |= more)
      more = (more & pattern->repeats.bits[i]) << 1 & ~reached;
    set->bits[i] = reached;
    carry = (reached & pattern->repeats.bits[i]) >> 63;
  }
}

// Of the steps that take the byte, a repeated one stays where it is and the others move on.
static void positions_advance(struct positions *set, const struct pattern *pattern, uchar byte)
{
  uint64 carry = 0;
  for (int i = 0; i <= pattern->steps / 64; i++) {
    uint64 taken = set->bits[i] & pattern->accepts[byte].bits[i];
    uint64 moving = taken & ~pattern->repeats.bits[i];
    set->bits[i] = (taken & pattern->repeats.bits[i]) | moving << 1 | carry;
    carry = moving >> 63;
  }
}

bool pattern_match(const struct pattern *pattern, const char *line, long length)
{
  struct positions set = {0};
  for (long i = 0;; i++) {
    if (i == 0 || !pattern->at_start)
      positions_add(&set, 0);
    positions_skip(&set, pattern);
    bool complete = set.bits[pattern->steps / 64] >> pattern->steps % 64 & 1;
    if (i == length || (complete && !pattern->at_end))
      return complete;
    positions_advance(&set, pattern, line[i]);
  }
}
