"""The little that the commands need of gdb: defining one, borrowing a hart, and printing."""

from __future__ import annotations

import importlib
import inspect
from contextlib import contextmanager
from typing import Any, Callable, Iterable, Iterator, Mapping, Sequence

gdb: Any = importlib.import_module("gdb")  # which exists only inside gdb
Value = Any
Action = Callable[[str], None]

USER, SUPERVISOR = 0, 1
summaries: dict[str, str] = {}


def command(usage: str) -> Callable[[Action], Action]:
    """Makes a command of a function that takes the rest of the line. Its docstring is the help."""
    def define(action: Action) -> Action:
        def invoke(self: Any, argument: str, from_tty: bool) -> None:
            self.dont_repeat()
            if argument.strip() and " " not in usage:
                raise gdb.GdbError(f"Usage: {usage}")
            action(argument.strip())

        text = inspect.getdoc(action) or ""
        summaries[usage] = text.splitlines()[0]
        members = {"invoke": invoke, "__doc__": f"{text}\nUsage: {usage}"}
        type("Command", (gdb.Command,), members)(usage.split()[0], gdb.COMMAND_USER)
        return action
    return define


def register(name: str) -> int:
    return int(gdb.newest_frame().read_register(name)) % 2**64


def registers_write(values: Mapping[str, int]) -> None:
    for name, value in values.items():
        gdb.newest_frame().select()
        gdb.execute(f"set ${name} = {value:#x}", to_string=True)


@contextmanager
def borrowed(values: Mapping[str, int]) -> Iterator[None]:
    """Gives the selected hart these registers for a while. It does not run meanwhile."""
    level, frame = 0, gdb.selected_frame()
    while frame := frame.newer():
        level += 1
    saved = {name: register(name) for name in values if register(name) != values[name]}
    try:
        registers_write({name: values[name] for name in saved})
        yield
    finally:
        registers_write(saved)
        gdb.execute(f"select-frame level {level}")


@contextmanager
def kernel_view() -> Iterator[None]:
    """QEMU shows gdb only the memory that the hart itself could read in its present mode."""
    if not gdb.selected_thread():
        raise gdb.GdbError("No machine is attached.")
    if not register("satp"):
        raise gdb.GdbError('The kernel has not started on this hart yet. Use "continue" first.')
    with borrowed({"priv": SUPERVISOR}):
        yield


def text(pointer: Value) -> str:
    """A C string, with any control characters spelled out."""
    words = pointer.string("utf-8", "replace").partition("\0")[0]
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in words)


def state(value: Value) -> str:
    """An enum such as THREAD_SLEEPING, as "sleeping"."""
    return str(value).partition("_")[2].lower()


def table_print(heading: str, rows: Iterable[Sequence[object]], otherwise: str = "") -> None:
    lines = [heading.split(","), *([str(cell) for cell in row] for row in rows)]
    if len(lines) == 1:
        print(otherwise)
        return
    widths = [max(map(len, column)) for column in zip(*lines)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths)).rstrip())


@command("rouse")
def commands_list(argument: str) -> None:
    """List Rouse's commands."""
    plain = {name: gdb.execute(f"help {name}", to_string=True).splitlines()[0]
             for name in ("solo", "solo-off")}
    table_print("COMMAND,PURPOSE", sorted({**summaries, **plain}.items()))
