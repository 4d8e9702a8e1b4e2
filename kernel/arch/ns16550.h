// The 16550 UART's registers, one byte each.
#pragma once

#include "arch/machine.h"

enum uart_register {
  UART_DATA = 0,
  UART_INTERRUPTS = 1, // which are enabled
  UART_FIFO = 2,       // when written
  UART_LINE_STATUS = 5,
};

#define UART_INTERRUPT_RECEIVED 0x01
#define UART_INTERRUPT_EMPTY 0x02
#define UART_FIFO_ENABLE 0x01
#define UART_STATUS_RECEIVED 0x01
#define UART_STATUS_EMPTY 0x20 // the whole transmit FIFO is
#define UART_FIFO_SIZE 16

static inline volatile uint8 *uart_register(enum uart_register which)
{
  return (volatile uint8 *)machine.uart.registers + which;
}
