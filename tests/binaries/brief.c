// Stands in for /init, and exits at once. Its status tells whether it has run on this disk before.
#include "bare.h"

int main(void)
{
  return call(EXIT, call(MKDIR, (long)"visited", 0, 0) == 0 ? 7 : 8, 0, 0);
}
