// free [-a] shows what is in use, so that two runs can be compared to find a leak.
// -a adds the totals since boot.
#include "user/lib/utility.h"

static void pool_print(const char *name, uint64 unused, uint64 total)
{
  printf("%-16s %10lu %10lu %10lu\n", name, total - unused, unused, total);
}

static void count_print(const char *name, uint64 count)
{
  printf("%-16s %10lu\n", name, count);
}

static void totals_print(const struct counters *kernel)
{
  printf("\n");
  count_print("harts", kernel->harts);
  count_print("cache_blocks", kernel->cache_blocks);
  count_print("polls", kernel->polls);
  count_print("switches", kernel->switches);
  count_print("timer_interrupts", kernel->timer_interrupts);
  count_print("idle_ms", kernel->idle_ns / 1000000);
  count_print("disk_reads", kernel->disk_reads);
  count_print("disk_writes", kernel->disk_writes);
  count_print("disk_flushes", kernel->disk_flushes);
  count_print("disk_peak", kernel->disk_peak);
}

int main(int argc, char **argv)
{
  if (argc > 2 || (argc == 2 && strcmp(argv[1], "-a") != 0))
    usage("free [-a]");
  struct counters kernel;
  long code = counters(&kernel, sizeof kernel);
  if (code < 0)
    return complain("free", "the counters", code);

  printf("%-16s %10s %10s %10s\n", "", "USED", "FREE", "TOTAL");
  pool_print("pages", kernel.free_pages, kernel.total_pages);
  pool_print("blocks", kernel.free_blocks, kernel.total_blocks);
  pool_print("inodes", kernel.free_inodes, kernel.total_inodes);
  count_print("processes", kernel.processes);
  count_print("files", kernel.files);
  count_print("tasks", kernel.tasks);
  count_print("futures", kernel.futures);
  count_print("waiters", kernel.waiters);
  count_print("timers", kernel.timers);
  if (argc == 2)
    totals_print(&kernel);
  return 0;
}
