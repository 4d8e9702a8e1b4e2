"""What a disk was told, and what it might hold after a crash.

A trace is a list of Write and FLUSH. A disk may keep any of the writes since the last flush, or any
sectors of one. Its contents are a dict of the blocks that differ from a starting image.
"""

import functools
import struct
from collections import namedtuple
from pathlib import Path

from .layout import BLOCK

SECTOR = 512
FLUSH = None
Write = namedtuple("Write", "block data")
# `position` is how many events of the trace had been issued.
Crash = namedtuple("Crash", "kind position blocks")


def drive_arguments(**options):
    """QEMU's arguments for a virtio disk with these options, `_` standing for `.`."""
    drive = ",".join(f"{name.replace('_', '.')}={str(value).replace(',', ',,')}"
                     for name, value in options.items())
    return ["-global", "virtio-mmio.force-legacy=false", "-drive", f"if=none,id=disk,{drive}",
            "-device", "virtio-blk-device,drive=disk"]


class WriteLog:
    """QEMU's blklogwrites driver. Its file is a sector of header, then for each request a sector
    that describes it and the data. The header's count is brought up to date by each flush."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.unlink(missing_ok=True)

    def arguments(self, image):
        self.path.touch()
        return drive_arguments(driver="blklogwrites", file_driver="file", file_filename=image,
                               log_driver="file", log_filename=self.path,
                               **{"file_cache_no-flush": "on", "log_cache_no-flush": "on",
                                  "log-super-update-interval": 2**32})

    def flushed(self):
        """How many requests there have been, up to the last flush."""
        with open(self.path, "rb") as log:
            return int.from_bytes(log.read(24)[16:], "little")

    @functools.cached_property
    def requests(self):
        """The events of each request, once the log is complete. QEMU merges adjacent writes."""
        data, offset, requests = self.path.read_bytes(), SECTOR, []
        while offset < len(data):
            sector, sectors, flags = struct.unpack_from("<QQQ", data, offset)
            assert flags in (0, 1) and sector * SECTOR % BLOCK == sectors * SECTOR % BLOCK == 0
            start, offset = offset + SECTOR, offset + SECTOR + sectors * SECTOR
            writes = [Write(sector * SECTOR // BLOCK + index, data[at:at + BLOCK])
                      for index, at in enumerate(range(start, offset, BLOCK))]
            requests.append([FLUSH] if flags else writes)
        return requests

    def trace(self):
        return [event for events in self.requests for event in events]

    def position(self, requests):
        """How many events of the trace the first requests make."""
        return sum(map(len, self.requests[:requests]))


def applied(blocks, events):
    return {**blocks, **dict(filter(None, events))}


def prefixes(blocks, trace):
    yield Crash("prefix", 0, blocks)
    for position, event in enumerate(trace, 1):
        blocks = applied(blocks, [event])
        yield Crash("prefix", position, blocks)


def epochs(blocks, trace):
    """Yields each run of writes between flushes: its end, the disk before it, and the writes."""
    writes = []
    for position, event in enumerate([*trace, FLUSH]):
        if event is not FLUSH:
            writes.append(event)
        elif writes:
            yield position, blocks, writes
            blocks, writes = applied(blocks, writes), []


def some_of(random, writes):
    """The extremes find the most: just one write missing, or just one present."""
    count = random.choice([1, len(writes) - 1, random.randint(0, len(writes))])
    return [writes[index] for index in sorted(random.sample(range(len(writes)), count))]


def tear(random, old, new):
    sectors = [start for start in range(0, BLOCK, SECTOR)
               if old[start:start + SECTOR] != new[start:start + SECTOR]]
    lost = some_of(random, sectors) if sectors else []
    return b"".join((old if start in lost else new)[start:start + SECTOR]
                    for start in range(0, BLOCK, SECTOR))


def scrambles(random, base, blocks, trace, count):
    """For each epoch, count subsets of its writes, and count more with a torn block."""
    for position, before, writes in epochs(blocks, trace):
        for _ in range(count):
            yield Crash("subset", position, applied(before, some_of(random, writes)))
            block, new = random.choice(writes)
            torn = Write(block, tear(random, before.get(block) or base.block(block), new))
            others = random.choice([writes, some_of(random, writes)])
            yield Crash("torn", position, applied(before, [*others, torn]))
