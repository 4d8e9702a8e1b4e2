"""The recorded instruction counts of MODE=fast, which `make bench-check` holds the kernel to."""

from __future__ import annotations

import json
from pathlib import Path

from .workloads import TARGETS, BenchError, figure, table_print

RECORD = Path(__file__).resolve().parent / "recorded.json"
ALLOWED_PERCENT = 10


def record_write(counts: dict[str, float], path: Path = RECORD) -> None:
    rounded = {name: round(count) for name, count in counts.items()}
    path.write_text(json.dumps(rounded, indent=2) + "\n")


def record_read(path: Path = RECORD) -> dict[str, float]:
    try:
        saved = json.loads(path.read_text(encoding="utf-8-sig"))
        recorded = {name: float(saved[name]) for name in TARGETS}
    except FileNotFoundError:
        raise BenchError(f"there is no record in {path}; run 'make bench-record'") from None
    except KeyError as name:
        raise BenchError(f"{path} has no count for {name}; run 'make bench-record'") from None
    except (ValueError, TypeError) as error:
        raise BenchError(f"{path} is not a record of counts: {error}") from None
    if not all(0 < count < float("inf") for count in recorded.values()):
        raise BenchError(f"{path} is not a record of counts: each must be a positive number")
    return recorded


def record_compare(recorded: dict[str, float], counts: dict[str, float]) -> None:
    table_print(["Workload", "Recorded", "Now", "Change"],
                [[name, figure(recorded[name]), figure(count), f"{count / recorded[name] - 1:+.1%}"]
                 for name, count in counts.items()])
    grown = [name for name, count in counts.items()
             if count * 100 > recorded[name] * (100 + ALLOWED_PERCENT)]
    if grown:
        raise BenchError(f"grown by more than {ALLOWED_PERCENT}%: {', '.join(grown)}\n"
                         f"'make profile WORKLOAD={grown[0]}' shows where the instructions go; "
                         "'make bench-record' accepts them")
