// labcheck NAME WORD runs one check, and prints `passed WORD` if it passes. A program under test
// is never told the word, so it gains nothing by printing a verdict of its own.
#include "labs/guest/labcheck.h"

#define CHECK_LIMIT (2 * SECOND) // of guest time

void expect(int condition, const char *format, ...)
{
  char message[256];
  va_list arguments;
  if (condition)
    return;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  printf("\nfailed: %s\n", message);
  exit(1);
}

// The end of the table, if it is not there.
static const struct check *check_find(const struct check *check, const char *name)
{
  while (check->name && strcmp(check->name, name) != 0)
    check++;
  return check;
}

int main(int argc, char **argv)
{
  expect(argc == 3, "usage: labcheck NAME WORD");
  const struct check *check = check_find(kernel_checks, argv[1]);
  if (!check->name)
    check = check_find(server_checks, argv[1]);
  expect(check->name != 0, "there is no check named %s", argv[1]);

  int status = 1;
  int child = fork();
  expect(child >= 0, "cannot fork");
  if (child == 0) {
    check->run();
    exit(0);
  }
  expect(await_within(future_wait(child, &status), CHECK_LIMIT) == child,
         "hang: not finished after %ld s of guest time", CHECK_LIMIT / SECOND);
  if (status == 0)
    printf("\npassed %s\n", argv[2]);
  return status;
}
