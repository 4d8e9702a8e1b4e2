"""Counts a workload's instructions by kernel function, from QEMU's log of every block it runs.

The log lists a block's instructions when it is translated (in_asm), and has a line each time it is
entered (exec, with nochain so that none is skipped). Nothing is sampled. The one error is that a
block which faults is counted whole, so a page fault adds a few to the user's share.
"""

from __future__ import annotations

import bisect
import os
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterable

from .workloads import BenchError, figure, measure, table_print

MARK_START, MARK_STOP = "00102013", "00202013"  # the instructions that user/bench/main.c plants
FIRMWARE = range(0x80000000, 0x80200000)
RUN = 2  # milliseconds, which is two million instructions


def addresses_count(log: Iterable[str]) -> Counter[int]:
    """How often each instruction ran between the last pair of marks."""
    blocks: dict[str, list[tuple[int, str]]] = {}  # by host address: each address and encoding
    listed: list[tuple[int, str]] = []
    block: list[tuple[int, str]] = []
    counts: Counter[int] = Counter()
    timing = False
    for line in log:
        if line.startswith("0x"):
            address, encoding = line.split(None, 2)[:2]
            listed.append((int(address[:-1], 16), encoding))
        elif line.startswith("IN:"):
            listed = []
        elif line.startswith("Stopped execution"):  # the block just entered did not run
            block = []
        elif line.startswith("cpu_io_recompile"):  # it ran only up to a device access
            undone = int(line.split()[-1], 16)
            block = [each for each in block if each[0] < undone]
        elif line.startswith("Trace"):
            for ran, encoding in block:
                if encoding == MARK_START:
                    timing, counts = True, Counter()
                elif encoding == MARK_STOP:
                    timing = False
                elif timing:
                    counts[ran] += 1
            key = line.split(None, 3)[2]
            if listed:
                blocks[key], listed = listed, []
            block = blocks[key]
    return counts


def functions_count(counts: Counter[int], symbols: str) -> dict[str, tuple[int, int]]:
    """Each function's instructions and calls, given the output of nm."""
    starts = sorted((int(words[0], 16), words[2]) for words in map(str.split, symbols.splitlines())
                    if len(words) == 3 and words[1] in "tTwW" and words[2][0] not in ".$")
    addresses = [address for address, _ in starts]
    totals: Counter[str] = Counter()
    calls: Counter[str] = Counter()
    for address, count in counts.items():
        index = bisect.bisect_right(addresses, address) - 1
        if address >> 63 and index >= 0:
            name = starts[index][1]
            calls[name] += count * (address == addresses[index])
        else:
            name = "(firmware)" if address in FIRMWARE else "(user)"
        totals[name] += count
    return {name: (total, calls[name]) for name, total in totals.most_common()}


def log_read(path: Path) -> Counter[int]:
    with open(path, errors="replace") as log:
        return addresses_count(log)


def trace(name: str, **options: Any) -> tuple[Counter[int], int]:
    """Returns the count of each address, and the number of operations that they make up."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        log = Path(folder, "log")
        os.mkfifo(log)  # the log runs to gigabytes
        counts = pool.submit(log_read, log)
        options["qemu_args"] = [*options.get("qemu_args", []), "-D", log,
                                "-d", "in_asm,exec,nochain"]
        with open(log, "w"):  # so that the reader ends even if QEMU never starts
            result = measure([name], RUN, icount=True, **options)[name]
        if not counts.result():
            raise BenchError(f"QEMU's log shows no timed part in {name}")
        return counts.result(), result.operations


def profile_print(counts: Counter[int], operations: int, symbols: str) -> None:
    everything = sum(counts.values())
    rows = [[function, f"{total / operations:,.1f}", f"{total / everything:.1%}",
             figure(calls / operations) if calls else ""]
            for function, (total, calls) in functions_count(counts, symbols).items()
            if total * 2000 >= everything]
    print(f"For each of {operations:,} operations. An inlined function counts as its caller, and "
          "those under 0.05% are left out.\n")
    table_print(["Function", "Instructions", "Share", "Calls"],
                [*rows, ["Total", f"{everything / operations:,.1f}", "", ""]])


def lines_print(counts: Counter[int], operations: int, kernel: Path, prefix: str) -> None:
    """The costliest source lines, which shows what was inlined."""
    addresses = [address for address in counts if address >> 63]
    places = subprocess.run([prefix + "addr2line", "-f", "-s", "-e", str(kernel)], check=True,
                            input="".join(f"{address:x}\n" for address in addresses),
                            stdout=subprocess.PIPE, text=True).stdout.splitlines()
    totals: Counter[str] = Counter()
    for address, function, place in zip(addresses, places[::2], places[1::2]):
        totals[f"{place.split()[0]} {function}"] += counts[address]
    table_print(["Source line", "Instructions"],
                [[place, f"{total / operations:,.1f}"] for place, total in totals.most_common(40)])
