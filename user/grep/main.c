// grep [-cinv] PATTERN [FILE...] prints the lines that match. A line may be as long as
// memory allows, may end in LF or CRLF, and need not end at all if it is the last.
#include "user/lib/utility.h"
#include "user/grep/pattern.h"

#define USAGE "grep [-cinv] PATTERN [FILE...]"
#define STATUS_TROUBLE 2
#define PREFIX_SIZE (PATH_SIZE + 24) // "path:number:"

static struct pattern pattern;
static bool count_only, ignore_case, numbered, inverted, named, found;

// The line being read. There is room before it for a prefix, so both go out in one write.
static struct {
  char *memory, *text;
  long length, capacity;
  long number, matches; // in the current file
} line;

static void line_append(char c)
{
  if (line.length == line.capacity) {
    line.capacity = line.capacity ? 2 * line.capacity : 1024;
    char *larger = line.capacity < __INT_MAX__ ? malloc(PREFIX_SIZE + line.capacity) : 0;
    if (!larger) {
      complain("grep", "a very long line", -ENOMEM);
      exit(STATUS_TROUBLE);
    }
    line.text = memcpy(larger + PREFIX_SIZE, line.text, line.length);
    free(line.memory);
    line.memory = larger;
  }
  line.text[line.length++] = c;
}

static void line_print(const char *path)
{
  char prefix[PREFIX_SIZE];
  long length = named ? snprintf(prefix, sizeof prefix, "%s:", path) : 0;
  if (numbered)
    length += snprintf(prefix + length, PREFIX_SIZE - length, "%ld:", line.number);
  memcpy(line.text - length, prefix, length);
  write_or_exit("grep", line.text - length, length + line.length, STATUS_TROUBLE);
}

static void line_finish(const char *path)
{
  long length = line.length - (line.length > 0 && line.text[line.length - 1] == '\r');
  line_append('\n');
  line.number++;
  long mark = line.number == 1 && memcmp(line.text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
  if (pattern_match(&pattern, line.text + mark, length - mark) != inverted) {
    found = true;
    line.matches++;
    if (!count_only)
      line_print(path);
  }
  line.length = 0;
}

static int search(int fd, const char *path)
{
  static char buffer[16384];
  line.length = line.number = line.matches = 0;
  int n;
  while ((n = read(fd, buffer, sizeof buffer)) > 0) {
    for (int i = 0; i < n; i++) {
      if (buffer[i] == '\n')
        line_finish(path);
      else
        line_append(buffer[i]);
    }
  }
  if (n < 0)
    return complain("grep", path, -EIO);
  if (line.length > 0)
    line_finish(path);
  if (count_only)
    printf("%s%s%ld\n", named ? path : "", named ? ":" : "", line.matches);
  return 0;
}

// Returns the arguments that follow the options.
static char **options_read(char **next)
{
  for (; *next && (*next)[0] == '-' && (*next)[1] != '\0'; next++) {
    if (strcmp(*next, "--") == 0)
      return next + 1;
    for (const char *letter = *next + 1; *letter; letter++) {
      if (!strchr("cinv", *letter))
        usage(USAGE);
      count_only |= *letter == 'c';
      ignore_case |= *letter == 'i';
      numbered |= *letter == 'n';
      inverted |= *letter == 'v';
    }
  }
  return next;
}

int main(int argc, char **argv)
{
  char **rest = options_read(argv + 1);
  if (!rest[0])
    usage(USAGE);
  const char *problem = pattern_compile(&pattern, rest[0], ignore_case);
  if (problem) {
    fprintf(2, "grep: bad pattern: %s\n", problem);
    return STATUS_TROUBLE;
  }
  named = rest[1] && rest[2];
  return for_each_input("grep", rest + 1, search) ? STATUS_TROUBLE : !found;
}
