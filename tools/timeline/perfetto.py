"""Writes a timeline in the Trace Event format, which Perfetto and Chrome read."""

from __future__ import annotations

import json
from typing import Any

from .model import Lane, Timeline

Record = dict[str, Any]


def tracks_number(timeline: Timeline) -> tuple[dict[Lane, Record], list[Record]]:
    """Each lane's pid and tid, and the records that name them."""
    groups: dict[str, int] = {}
    tracks: dict[Lane, Record] = {}
    names: list[Record] = []
    for lane in dict.fromkeys(span.lane for span in timeline.spans):
        tracks[lane] = {"pid": groups.setdefault(lane.group, len(groups) + 1),
                        "tid": 1000000 + len(tracks)}
        names.append({"ph": "M", "name": "thread_name", "args": {"name": lane.name},
                      **tracks[lane]})
    names += [{"ph": "M", "name": "process_name", "pid": pid, "args": {"name": group}}
              for group, pid in groups.items()]
    return tracks, names


def perfetto_text(timeline: Timeline) -> str:
    tracks, records = tracks_number(timeline)

    def add(phase: str, category: str, name: str, lane: Lane, time: int, **more: Any) -> None:
        records.append({"ph": phase, "cat": category, "name": name, "ts": time / 1000,
                        **tracks[lane], **more})

    for number, span in enumerate(timeline.spans):
        if span.kind in ("spinlock", "sleep-lock"):  # holds overlap, and slices must nest
            add("b", span.kind, span.name, span.lane, span.start, id=number,
                args={"holder": span.lane.name})
            add("e", span.kind, span.name, span.lane, span.end, id=number)
        else:
            add("X", span.kind, span.name, span.lane, span.start,
                dur=(span.end - span.start) / 1000,
                args={"outcome": span.note} if span.note else {})
    for number, (wake, target) in enumerate(timeline.arrows, len(timeline.spans)):
        name = wake.channel or "wake"
        add("s", "wake", name, wake.lane, wake.time, id=number)
        add("f", "wake", name, target.lane, target.start, id=number, bp="e")
    lost = timeline.recording.lost
    if lost:
        add("i", "lost", f"{lost} events lost", timeline.harts[0], timeline.end, s="g")
    return json.dumps({"displayTimeUnit": "ns", "traceEvents": records,
                       "otherData": {"events": len(timeline.recording.events), "lost": lost}})
