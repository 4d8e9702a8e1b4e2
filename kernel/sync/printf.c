#include "sync/printf.h"

#include "arch/panic.h"
#include "lib/format.h"

struct spinlock output_lock;

void printf_init(void)
{
  spinlock_init(&output_lock, "output");
}

void printf(const char *format, ...)
{
  va_list arguments;

  va_start(arguments, format);
  acquire(&output_lock);
  format_to(print_byte, format, arguments);
  device_fence(); // the next holder must find these bytes already in the UART
  release(&output_lock);
  va_end(arguments);
}
