"""Reads the events that kernel/debug/trace.c prints at power-off."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote

BEGIN = "\ntrace: begin "
DUMP = re.compile(r"([1-8])\n((?:[a-z] \d -?\d+ [0-9a-f]+ -?\d+ .*\n)*)trace: end (\d+) (\d+)\n")


class TraceError(Exception):
    pass


class Event(NamedTuple):
    time: int  # nanoseconds since boot; no two events have the same
    kind: str  # kernel/debug/trace.h explains this and the last three
    hart: int
    address: int
    detail: int
    name: str


class Recording(NamedTuple):
    harts: int
    events: list[Event]
    lost: int
    console: str  # what came before the dump


def printable(text: str) -> str:
    """Spells out control characters, most of which XML cannot hold."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def recording_read(console: str) -> Recording:
    # The last, since a program can print anything but cannot print after the power goes off.
    before, found, rest = console.rpartition(BEGIN)
    dump = DUMP.match(rest) if found else None
    if not dump or dump[2].count("\n") != int(dump[3]):
        raise TraceError("the kernel did not print a whole trace")
    events, clock, time = [], 0, 0
    for line in dump[2].splitlines():
        kind, hart, elapsed, address, detail, name = line.split(" ", 5)
        clock += int(elapsed)
        time = max(clock, time + 2)  # many share a tick; viewers must still see them in order
        events.append(Event(time, kind, int(hart), int(address, 16), int(detail),
                            printable(unquote(name))))
    return Recording(int(dump[1]), events, int(dump[4]), before)
