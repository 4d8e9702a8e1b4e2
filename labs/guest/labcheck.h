// labcheck: the labs' tests that run on the real kernel. A check passes by returning.
#pragma once

#include "kernel/types.h"
#include "kernel/fcntl.h"
#include "user/user.h"
#include "user/rouse.h"
#include "user/async.h"

struct check {
  const char *name;
  void (*run)(void);
};

// Each ends with a null name.
extern const struct check kernel_checks[], server_checks[];

// Unless the condition holds, prints `failed: ` and the message, and ends the process.
void expect(int condition, const char *format, ...) __attribute__((format(printf, 2, 3)));
