"""Format version 1 as docs/disk.md gives it, sharing nothing with the C code.

The tests use it to damage images in exact ways, so it also holds the C code to the document.
"""

import struct
from collections import namedtuple

BLOCK = 4096
DIRECT = 9
POINTERS = BLOCK // 4
RECORD_BLOCK = 1
SEED = 0x526F757365763031

Node = namedtuple("Node", "type links data")  # what a path leads to

SUPER_FIELDS = {name: 8 + 4 * index for index, name in enumerate(
    "version block_size block_count log_start log_slots inode_start inode_count bitmap_start "
    "data_start reserved".split())}
INODE_FIELDS = {"type": ("<H", 0), "links": ("<H", 2), "major": ("<H", 4), "minor": ("<H", 6),
                "size": ("<Q", 8), "indirect": ("<I", 52), "double_indirect": ("<I", 56),
                "reserved": ("<I", 60),
                **{f"direct{i}": ("<I", 16 + 4 * i) for i in range(DIRECT)}}


def checksum(data):
    total = SEED
    for (word,) in struct.iter_unpack("<Q", data):
        total = (total ^ word) * 0x9E3779B97F4A7C15 % 2**64
        total ^= total >> 32
    return total


class Image(bytearray):
    """The bytes of an image. Nothing here replays the log."""

    def super(self, name):
        return struct.unpack_from("<I", self, SUPER_FIELDS[name])[0]

    def super_set(self, **fields):
        """Keeps the checksum right."""
        for name, value in fields.items():
            struct.pack_into("<I", self, SUPER_FIELDS[name], value)
        struct.pack_into("<Q", self, 120, checksum(self[:120]))

    def block(self, number):
        return bytes(self[number * BLOCK:(number + 1) * BLOCK])

    def put(self, offset, data):
        self[offset:offset + len(data)] = data

    def inode_offset(self, number):
        return self.super("inode_start") * BLOCK + 64 * number

    def inode(self, number, name):
        code, offset = INODE_FIELDS[name]
        return struct.unpack_from(code, self, self.inode_offset(number) + offset)[0]

    def inode_set(self, number, **fields):
        for name, value in fields.items():
            code, offset = INODE_FIELDS[name]
            struct.pack_into(code, self, self.inode_offset(number) + offset, value)

    def entry_offset(self, path):
        """Where the entry for path is. Each directory on the way must fit in a block."""
        parent, _, name = path.rpartition("/")
        start = self.inode(self.lookup(parent), "direct0") * BLOCK
        return next(offset for offset in range(start, start + BLOCK, 16)
                    if self[offset:offset + 2] != b"\0\0"
                    and self[offset + 2:offset + 16].rstrip(b"\0") == name.encode())

    def lookup(self, path):
        return struct.unpack_from("<H", self, self.entry_offset(path))[0] if path else 1

    def entry_set(self, path, number=None, name=None):
        offset = self.entry_offset(path)
        if number is not None:
            self.put(offset, struct.pack("<H", number))
        if name is not None:
            self.put(offset + 2, name.ljust(14, b"\0"))

    def bit_flip(self, block):
        self[self.super("bitmap_start") * BLOCK + block // 8] ^= 1 << block % 8

    def commit(self, writes):
        """Logs a transaction of (home, contents) pairs, and installs none of it."""
        homes = [home for home, _ in writes]
        slots = b"".join(contents for _, contents in writes)
        body = struct.pack("<4sI16x256I", b"Cmit", len(homes), *homes, *[0] * (256 - len(homes)))
        record = struct.pack("<Q", checksum(body + slots)) + body
        self.put(RECORD_BLOCK * BLOCK, record.ljust(BLOCK, b"\0") + slots)
