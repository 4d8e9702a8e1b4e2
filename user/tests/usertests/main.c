// usertests [-q] [NAME]: checks the interface that xv6 programs rely on, and that nothing a
// program does can panic, hang or leak the kernel.
//
// Each file holds one subject and ends with its table of tests. The tests count free pages,
// processes and disk blocks, so nothing else may be running.
#include "support.h"

extern const struct test call_tests[], process_tests[], float_tests[], memory_tests[], pipe_tests[],
    file_tests[], directory_tests[], path_tests[], exec_tests[], elf_tests[], source_tests[],
    wild_tests[], race_tests[], kill_tests[], limit_tests[], scarcity_tests[], sweep_tests[];

int main(int argc, char **argv)
{
  static const struct test *const groups[] = {
      call_tests,      process_tests, float_tests, memory_tests,   pipe_tests,   file_tests,
      directory_tests, path_tests,    exec_tests,  elf_tests,      source_tests, wild_tests,
      race_tests,      kill_tests,    limit_tests, scarcity_tests, sweep_tests,  0,
  };
  return test_main(argc, argv, groups);
}
