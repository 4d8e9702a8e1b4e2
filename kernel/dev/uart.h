// The 16550 UART. Nothing here waits. The console's lock guards all but the transmitter.
#pragma once

#include "lib/base.h"

void uart_init(void (*handler)(void));

// Chooses whether a received byte, and an empty transmitter, interrupt.
void uart_listen(bool received, bool empty);

// The next byte received, or -1.
int uart_receive(void);

bool uart_can_send(void);

// Sends as many bytes as the transmitter will take now, and returns how many.
size_t uart_send(const char *bytes, size_t count);
