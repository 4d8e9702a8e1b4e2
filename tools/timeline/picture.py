"""Draws a timeline as SVG: time runs down, a row for each step, with a sentence beside it.

Rows are evenly spaced whatever the time between them. To scale, a wakeup that takes microseconds
would vanish beside the sleep that it ends.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from html import escape
from typing import Iterator

from .model import Arrow, Lane, Span, Step, Timeline

ROW, LANE, LEFT, TOP, LETTER = 20, 104, 104, 122, 7.0  # pixels
HALF_WIDTH = {"run": 44, "interrupt": 36, "poll": 42}
MAX_LANES = 32
LONG_GAP = 1_000_000  # nanoseconds that earn a row of their own
STYLE = """text{font:12px Helvetica,Arial,sans-serif;fill:#1c2430}
.title{font-size:16px;font-weight:bold}.head{font-weight:bold;text-anchor:middle}
.label{font-size:11px;text-anchor:middle}.time{text-anchor:end;fill:#5a6472}
.faint{fill:#5a6472}text.wake{fill:#b3153b;font-weight:bold}
rect.run{fill:#d3e5fa;stroke:#3a73b8}rect.interrupt{fill:#ffe0a8;stroke:#b97400}
rect.poll{fill:#cdeed2;stroke:#2c8441}rect.stripe{fill:#f5f6f8}rect.gap{fill:#e2e5ea}
.rail{stroke:#d5d9df}line.wait{stroke:#2c8441;stroke-width:2;stroke-dasharray:2 4}
line.ready{stroke:#2c8441;stroke-width:3}
.arrow{fill:none;stroke:#c81e46;stroke-width:1.6;marker-end:url(#head)}.dot{fill:#c81e46}"""


def text(x: float, y: float, style: str, words: str) -> str:
    return f'<text x="{x:g}" y="{y + 4:g}" class="{style}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, style: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" class="{style}"/>'


def line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line x1="{x1:g}" y1="{y1:g}" x2="{x2:g}" y2="{y2:g}" class="{style}"/>'


def clipped(words: str) -> str:
    return words if len(words) <= 16 else words[:15] + "…"


class Picture:
    def __init__(self, timeline: Timeline, title: str, since: int, limit: int) -> None:
        """Shows at most limit steps from the time since, and fewer if lanes run out."""
        self.timeline, self.title = timeline, title
        self.first = bisect_left([step.time for step in timeline.steps], since)
        self.steps = timeline.steps[self.first:self.first + limit]
        self.lanes = {lane: i for i, lane in enumerate(timeline.harts)}
        self._lanes_choose()
        self.rows: list[Step | int] = []  # a step, or the length of a gap
        self.times: list[int] = []
        for step in self.steps:
            if self.times and step.time - self.times[-1] >= LONG_GAP:
                self.rows.append(step.time - self.times[-1])
                self.times.append(step.time - LONG_GAP // 2)
            self.rows.append(step)
            self.times.append(step.time)
        self.right = LEFT + LANE * len(self.lanes)
        self.bottom = TOP + ROW * len(self.rows)
        longest = max((len(step.text) for step in self.steps), default=0)
        self.width = max(900, round(self.right + 70 + LETTER * longest))

    def _lanes_choose(self) -> None:
        polls = {span.start: span.lane for span in self.timeline.spans if span.kind == "poll"}
        for count, step in enumerate(self.steps):
            if step.time in polls and polls[step.time] not in self.lanes:
                if len(self.lanes) == MAX_LANES:
                    del self.steps[count:]
                    return
                self.lanes[polls[step.time]] = len(self.lanes)

    def _x(self, lane: Lane) -> float:
        return LEFT + LANE * (self.lanes[lane] + 0.5)

    def _y(self, time: int) -> float:
        """The top of the first row at or after time."""
        return TOP + ROW * bisect_left(self.times, time)

    def _heading(self) -> Iterator[str]:
        recording, total = self.timeline.recording, len(self.timeline.steps)
        last = self.first + len(self.steps)
        shown = f"Steps {self.first + 1} to {last}" if self.steps else "No steps"
        yield text(12, 18, "title", self.title)
        yield text(12, 40, "wake" if recording.lost else "faint",
                   f"{shown} of {total}; {len(recording.events)} events recorded, "
                   f"{recording.lost} lost. Time runs down, one step a row, not to scale.")
        for i, (kind, words) in enumerate((("run", "thread"), ("interrupt", "interrupt"),
                                           ("poll", "poll"))):
            yield box(12 + 90 * i, 55, 18, 12, kind) + text(36 + 90 * i, 61, "", words)
        yield line(256, 61, 280, 61, "wait") + text(286, 61, "", "task waits")
        yield line(366, 61, 390, 61, "ready") + text(396, 61, "", "task is queued")
        yield line(500, 61, 530, 61, "arrow")
        yield text(536, 61, "", "from a wake to the poll or thread that it caused")
        yield text(LEFT - 22, TOP - 14, "time", "ms")
        for lane in self.lanes:
            if lane.kind == "task":
                yield text(self._x(lane), TOP - 30, "label faint", clipped(lane.group))
            yield text(self._x(lane), TOP - 14, "head", clipped(lane.name))

    def _rows(self) -> Iterator[str]:
        for i, row in enumerate(self.rows):
            top = TOP + ROW * i
            if isinstance(row, int):
                yield box(0, top + 2, self.width, ROW - 4, "gap")
                yield text(self.right + 12, top + ROW / 2, "faint", f"{row / 1e6:.1f} ms pass")
                continue
            if i % 2:
                yield box(0, top, self.width, ROW, "stripe")
            yield text(LEFT - 22, top + ROW / 2, "time", f"{row.time / 1e6:.4f}")
            yield text(self.right + 12, top + ROW / 2, "faint", f"hart {row.hart}")
            yield text(self.right + 54, top + ROW / 2, row.kind, row.text)
        for lane in self.lanes:
            yield line(self._x(lane), TOP, self._x(lane), self.bottom, "rail")

    def _span(self, span: Span) -> str:
        x, top = self._x(span.lane), self._y(span.start)
        bottom = TOP + ROW * bisect_right(self.times, span.end)
        if top >= bottom:
            return ""
        if span.kind in ("wait", "ready"):
            return line(x, top, x, bottom, span.kind)
        half = HALF_WIDTH[span.kind]
        label = span.name.replace(" interrupt", "").replace("(pid ", "(")
        return (f"<g><title>{escape(span.name)}</title>"
                + box(x - half, top + 2, 2 * half, bottom - top - 4, span.kind)
                + text(x, top + ROW / 2, "label", clipped(label)) + "</g>")

    def _arrow(self, arrow: Arrow) -> str:
        wake, target = arrow
        if (wake.lane not in self.lanes or target.lane not in self.lanes
                or not self.times[0] <= wake.time < target.start <= self.times[-1]):
            return ""
        x1, y1 = self._x(wake.lane), self._y(wake.time) + ROW / 2
        x2, y2 = self._x(target.lane), self._y(target.start) + ROW / 2
        edge = HALF_WIDTH[target.kind]
        side = 1 if x1 > x2 else -1  # within one lane, it goes out to the left and back
        x2 += side * edge
        bend = x2 + side * 28
        path = f"C{bend:g} {y1:g} {bend:g} {y2:g} {x2:g} {y2:g}"
        return (f'<circle cx="{x1:g}" cy="{y1:g}" r="3.5" class="dot"/>'
                f'<path d="M{x1:g} {y1:g}{path}" class="arrow"/>')

    def svg(self) -> str:
        spans = [span for span in self.timeline.spans
                 if span.lane in self.lanes and span.kind != "spinlock"
                 and (span.kind, span.name) != ("run", "idle")]
        parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width}" '
                 f'height="{self.bottom + 12}" viewBox="0 0 {self.width} {self.bottom + 12}">',
                 f"<style>{STYLE}</style>",
                 '<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" '
                 'markerHeight="5" orient="auto"><path d="M0 0L8 4L0 8z" class="dot"/></marker>',
                 '<rect width="100%" height="100%" fill="white"/>',
                 *self._heading(), *self._rows(), *map(self._span, spans),
                 *map(self._arrow, self.timeline.arrows if self.steps else []), "</svg>\n"]
        return "\n".join(filter(None, parts))
