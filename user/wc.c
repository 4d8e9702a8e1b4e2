// wc [FILE...] counts lines, words and bytes.
#include <stdbool.h>

#include "user/lib/utility.h"

struct counts {
  long lines, words, bytes;
};

static struct counts total;

static void counts_print(const struct counts *counts, const char *name)
{
  bool named = strcmp(name, "-") != 0;
  printf("%ld %ld %ld%s%s\n", counts->lines, counts->words, counts->bytes, named ? " " : "",
         named ? name : "");
}

static int count(int fd, const char *path)
{
  static char buffer[16384];
  struct counts counts = {0};
  bool in_word = false;
  int n;
  while ((n = read(fd, buffer, sizeof buffer)) > 0) {
    counts.bytes += n;
    for (int i = 0; i < n; i++) {
      bool space = buffer[i] == ' ' || (buffer[i] >= '\t' && buffer[i] <= '\r');
      counts.lines += buffer[i] == '\n';
      counts.words += !space && !in_word;
      in_word = !space;
    }
  }
  if (n < 0)
    return complain("wc", path, -EIO);
  counts_print(&counts, path);
  total.lines += counts.lines;
  total.words += counts.words;
  total.bytes += counts.bytes;
  return 0;
}

int main(int argc, char **argv)
{
  int status = for_each_input("wc", argv + 1, count);
  if (argc > 2)
    counts_print(&total, "total");
  return status;
}
