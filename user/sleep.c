// sleep SECONDS waits. The time may have a fraction, as in 0.25.
#include "user/lib/utility.h"
#include "user/async.h"

int main(int argc, char **argv)
{
  long ns = argc == 2 ? parse_seconds(argv[1]) : -EINVAL;
  if (ns < 0)
    usage("sleep SECONDS");
  long code = await_future(future_delay(ns));
  return code < 0 ? complain("sleep", argv[1], code) : 0;
}
