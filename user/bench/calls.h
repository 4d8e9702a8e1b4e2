// The calls that the shared workloads make, on Rouse. tools/bench/linux/calls.h has Linux's.
// Every error is negative.
#pragma once

#include "kernel/fcntl.h"
#include "kernel/inspect.h"
#include "kernel/syscall.h"
#include "user/bench/ecall.h"

#define call_getpid() ecall1(SYS_getpid, 0)
#define call_fork() ecall1(SYS_fork, 0)
#define call_exec(path, argv) ecall2(SYS_exec, (long)(path), (long)(argv))
#define call_exit(status) ecall1(SYS_exit, status)
#define call_wait(status) ecall1(SYS_wait, (long)(status))
#define call_pipe(ends) ecall1(SYS_pipe, (long)(ends))
#define call_read(fd, buffer, n) ecall3(SYS_read, fd, (long)(buffer), n)
#define call_write(fd, buffer, n) ecall3(SYS_write, fd, (long)(buffer), n)
#define call_open(path) ecall2(SYS_open, (long)(path), O_RDONLY)
#define call_create(path) ecall2(SYS_open, (long)(path), O_WRONLY | O_CREATE)
#define call_close(fd) ecall1(SYS_close, fd)
#define call_unlink(path) ecall1(SYS_unlink, (long)(path))
#define call_sync() ecall1(SYS_sync, 0)
#define call_now() ecall1(SYS_now, 0)
#define call_counters(out) ecall2(SYS_counters, (long)(out), sizeof(struct counters))
#define call_spawn(future) ecall1(SYS_spawn, (long)(future))
#define call_await(handle) ecall2(SYS_await_until, handle, FOREVER)
#define call_cancel(handle) ecall1(SYS_cancel, handle)
#define call_block_on(future) ecall1(SYS_block_on, (long)(future))
#define call_spawn_many(futures, n, out) ecall3(SYS_spawn_many, (long)(futures), n, (long)(out))
#define call_await_any(out, max) ecall3(SYS_await_any, (long)(out), max, FOREVER)

// Moves the break and returns the old one. The memory is allocated at once, as sbrk() does it.
#define call_sbrk(bytes) ecall2(SYS_sbrk, bytes, 1)

// Nanoseconds for which the harts have had nothing to run.
static inline long call_idle_ns(void)
{
  struct counters counters = {0};
  return call_counters(&counters) < 0 ? -1 : (long)counters.idle_ns;
}
