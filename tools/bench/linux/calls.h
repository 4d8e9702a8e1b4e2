// The calls that the shared workloads make, on Linux. user/bench/calls.h has Rouse's.
// Every error is negative.
#pragma once

#include <asm/signal.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>
#include <linux/time.h>

#include "user/bench/ecall.h"

#define ecall4(number, a, b, c, d) ecall6(number, a, b, c, d, 0, 0)

#define call_getpid() ecall1(__NR_getpid, 0)
#define call_fork() ecall4(__NR_clone, SIGCHLD, 0, 0, 0)
#define call_exec(path, argv) ecall3(__NR_execve, (long)(path), (long)(argv), 0)
#define call_exit(status) ecall1(__NR_exit, status)
#define call_wait(status) ecall4(__NR_wait4, -1, (long)(status), 0, 0)
#define call_pipe(ends) ecall2(__NR_pipe2, (long)(ends), 0)
#define call_read(fd, buffer, n) ecall3(__NR_read, fd, (long)(buffer), n)
#define call_write(fd, buffer, n) ecall3(__NR_write, fd, (long)(buffer), n)
#define call_open(path) ecall3(__NR_openat, AT_FDCWD, (long)(path), O_RDONLY)
#define call_create(path) ecall4(__NR_openat, AT_FDCWD, (long)(path), O_WRONLY | O_CREAT, 0644)
#define call_close(fd) ecall1(__NR_close, fd)
#define call_unlink(path) ecall3(__NR_unlinkat, AT_FDCWD, (long)(path), 0)
#define call_sync() ecall1(__NR_sync, 0)

// Linux keeps no count of idle time that is fine enough, and these workloads leave it none.
#define call_idle_ns() 0L

static inline long call_now(void)
{
  struct timespec time = {0};
  ecall2(__NR_clock_gettime, CLOCK_MONOTONIC, (long)&time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

// Moves the break and returns the old one. It is remembered, so that moving it takes one call.
static inline long call_sbrk(long bytes)
{
  extern long program_break;
  long old_break = program_break ? program_break : ecall1(__NR_brk, 0);
  program_break = ecall1(__NR_brk, old_break + bytes);
  return program_break == old_break + bytes ? old_break : -1;
}
