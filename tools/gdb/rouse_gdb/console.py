"""Shares the terminal under `make gdb`: keys go to the guest while it runs, and else to gdb."""

from __future__ import annotations

import os
import select
import signal
import termios
import threading
from typing import Any

from . import kernel
from .debugger import command, gdb, kernel_view

KEYBOARD = int(os.environ.get("ROUSE_KEYBOARD", -1))  # a pipe to QEMU, from session.py
GRACE = 0.3  # seconds of running before keys change hands, so that typing ahead of `next` works
LOCAL_FLAGS, CONTROL_CHARACTERS = 3, 6  # in what tcgetattr returns


@command("console TEXT")
def console_type(line: str) -> None:
    """Type a line at the guest's console, for it to read once it runs."""
    if KEYBOARD < 0:
        raise gdb.GdbError("The console is in the terminal that runs QEMU; type there.")
    with kernel_view():  # the firmware and the driver each empty the UART as they start
        if not kernel.processes():
            raise gdb.GdbError('The console has not started yet. Use "continue" first.')
    os.write(KEYBOARD, f"{line}\n".encode())


class Relay:
    """The handlers do next to nothing, since gdb loses a Ctrl-C that comes during one."""

    def __init__(self) -> None:
        self.running, self.stopped = threading.Event(), threading.Event()
        self.terminal = threading.Lock()  # held while the guest has it
        # A thread inherits its mask, and gdb's signals must reach gdb's own.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        threading.Thread(target=self._serve, daemon=True).start()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def begin(self, event: Any) -> None:
        self.stopped.clear()
        self.running.set()

    def end(self, *event: Any) -> None:
        self.running.clear()
        self.stopped.set()
        with self.terminal:
            pass

    def _serve(self) -> None:
        while self.running.wait():
            if not self.stopped.wait(GRACE):
                with self.terminal:
                    self._copy()

    def _copy(self) -> None:
        if self.stopped.is_set():
            return
        before, raw = termios.tcgetattr(0), termios.tcgetattr(0)
        raw[LOCAL_FLAGS] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN)
        raw[CONTROL_CHARACTERS][termios.VMIN], raw[CONTROL_CHARACTERS][termios.VTIME] = 1, 0
        termios.tcsetattr(0, termios.TCSANOW, raw)
        try:
            while not self.stopped.is_set():
                if select.select([0], [], [], 0.05)[0]:
                    os.write(KEYBOARD, os.read(0, 256))
        except BrokenPipeError:
            pass  # the machine has powered off, as gdb is about to say
        finally:
            termios.tcsetattr(0, termios.TCSANOW, before)


if KEYBOARD >= 0 and os.isatty(0):
    relay = Relay()
    gdb.events.cont.connect(relay.begin)
    for ending in (gdb.events.stop, gdb.events.exited, gdb.events.before_prompt):
        ending.connect(relay.end)
