"""Bad images: one of each kind that has a name, and seeded random ones."""

import struct

from .images import sample
from .layout import BLOCK, INODE_FIELDS, SUPER_FIELDS, Image

SMALL, MEDIUM, EMPTY, DEVICE, DIR, SUB, ORPHAN = range(2, 9)  # the sample's inodes


def changed(change, *names):
    image = sample(*names)
    change(image)
    return image


def unmountable():
    """Yields a name, an image, and a pattern for the cause in the message that refuses it."""
    xv6 = Image(2000 * 1024)
    xv6.put(1024, struct.pack("<II", 0x10203040, 2000))
    yield "xv6", xv6, "xv6"
    yield "empty", b"", "empty"
    yield "blank", bytes(1 << 20), "blank"
    yield "text", b"some notes\n" * 100000, "not a Rouse"
    yield "short", sample()[:-BLOCK], "truncated"
    yield "newer", changed(lambda image: image.super_set(version=2)), "version 2"
    yield "flipped", changed(lambda image: image.put(60, b"\1")), "superblock.*checksum"
    yield "geometry", changed(lambda image: image.super_set(log_slots=300)), "geometry"
    yield "log", changed(lambda image: image.commit([(200, bytes(BLOCK)), (0, bytes(BLOCK))])), \
        "corrupt.*log|log.*corrupt"
    yield "root", changed(lambda image: image.inode_set(1, type=2)), "root"


def data_block(image, number):
    return image.inode(number, "direct0")


def orphan_directory(image):
    """/dir is removed with its entries still in it."""
    image.entry_set("/dir", 0)
    image.inode_set(DIR, links=0)


# A change that breaks one rule, by what fsck must say about it.
CORRUPTIONS = {
    "superblock has a reserved": lambda image: image.super_set(reserved=1),
    "block 200 is in it twice": lambda image: image.commit([(200, bytes(BLOCK))] * 2),
    "inode 0 is free but not zero": lambda image: image.inode_set(0, type=2),
    "inode 30 is free but not zero": lambda image: image.inode_set(30, size=1),
    "inode 4 has unknown type 4": lambda image: image.inode_set(EMPTY, type=4),
    "inode 4 has a reserved": lambda image: image.inode_set(EMPTY, reserved=1),
    "inode 4 has more than 32767": lambda image: image.inode_set(EMPTY, links=32768),
    "inode 4 has device numbers": lambda image: image.inode_set(EMPTY, minor=1),
    "inode 5 is a device with a size": lambda image: image.inode_set(DEVICE, size=1),
    "inode 4 has a hole": lambda image: image.inode_set(EMPTY, size=1),
    "inode 3 has a hole": lambda image: image.inode_set(MEDIUM, size=12 * BLOCK),
    r"inode 3 has block \d+ past its end": lambda image: image.inode_set(MEDIUM, size=10 * BLOCK),
    "inode 2 has block 9 past its end": lambda image: image.inode_set(SMALL, double_indirect=9),
    "more than the disk": lambda image: image.inode_set(SMALL, size=2**64 - 1),
    "block 256, outside": lambda image: image.inode_set(SMALL, direct0=256),
    "block 2, outside": lambda image: image.inode_set(MEDIUM, indirect=2),
    "both inode 2 and inode 3":
        lambda image: image.inode_set(MEDIUM, direct4=data_block(image, SMALL)),
    "directory 7 has impossible size 16": lambda image: image.inode_set(SUB, size=16),
    "directory 7 has impossible size 33": lambda image: image.inode_set(SUB, size=33),
    r"directory 7 lacks '\.' ": lambda image: image.entry_set("/dir/sub/.", DIR),
    r"directory 7 lacks '\.\.'": lambda image: image.entry_set("/dir/sub/..", 1),
    "'../up' .* not a valid name": lambda image: image.entry_set("/empty", name=b"../up"),
    "'..' .* not a valid name": lambda image: image.entry_set("/empty", name=b".."),
    "'' .* not a valid name": lambda image: image.entry_set("/empty", name=b""),
    "'a' .* not a valid name": lambda image: image.entry_set("/empty", name=b"a\0b"),
    "'small' appears twice": lambda image: image.entry_set("/empty", name=b"small"),
    "does not exist": lambda image: image.entry_set("/empty", 64),
    "names a free": lambda image: image.entry_set("/empty", 63),
    "second name for a directory": lambda image: image.entry_set("/dir/alias", 1),
    "inode 2 has a link count of 1, but 2": lambda image: image.inode_set(SMALL, links=1),
    "inode 6 has a link count of 3, but 2": lambda image: image.inode_set(DIR, links=3),
    "inode 4 has a link count of 0, but 1": lambda image: image.inode_set(EMPTY, links=0),
    "inode 8 has a link count of 1, but 0": lambda image: image.inode_set(ORPHAN, links=1),
    "directory 6 was removed but is not empty": orphan_directory,
    "block 3 is marked free": lambda image: image.bit_flip(3),
    "block 256 is marked free": lambda image: image.bit_flip(256),
    r"block \d\d is marked free": lambda image: image.bit_flip(data_block(image, SMALL)),
    "block 255 is marked in use": lambda image: image.bit_flip(255),
}

# The kernel mounts over these, since they put no file at risk.
HARMLESS = "reserved|twice|not zero|device numbers|block 9 past|valid name"


def likely_number(random, image):
    """Near something that a reader might compare it with."""
    near = random.choice([0, 0, 2, 8, 32, 64, image.super("data_start"), image.super("block_count"),
                          image.super("data_start") + random.randrange(20), 9 * BLOCK, 2**15, 2**16,
                          2**31, 2**32, 2**63, random.getrandbits(64)])
    return (near + random.randint(-2, 2)) % 2**64


def fuzz_inode(random, image):
    name = random.choice([*INODE_FIELDS, *["size", "links", "type", "direct0", "indirect"] * 2])
    value = likely_number(random, image) % 256 ** struct.calcsize(INODE_FIELDS[name][0])
    image.inode_set(random.choice([ORPHAN, random.randrange(10)]), **{name: value})


def fuzz_block(random, image, whole):
    """A directory, an indirect block or the bitmap."""
    block = random.choice([data_block(whole, 1), data_block(whole, DIR), data_block(whole, SUB),
                           whole.inode(MEDIUM, "indirect"), whole.super("bitmap_start")])
    width = random.choice([1, 2, 4])
    data = likely_number(random, image).to_bytes(8, "little")[:width]
    image.put(block * BLOCK + random.choice([width, 16]) * random.randrange(10), data)


def fuzz_log(random, image):
    """A record that matches, for any homes; and sometimes a wrong count."""
    homes = [likely_number(random, image) % 2**32 for _ in range(random.randint(1, 3))]
    image.commit([(home, image.block(random.randrange(60, 90))) for home in homes])
    if random.random() < 0.3:
        image.put(BLOCK + 12, struct.pack("<I", likely_number(random, image) % 2**32))


def fuzz_superblock(random, image):
    name = random.choice(list(SUPER_FIELDS))
    image.super_set(**{name: random.choice([likely_number(random, image),
                                            image.super(name) + random.randint(-64, 64)]) % 2**32})


def fuzzed(random, *names):
    """Checksums are kept right, or hardly any image would get past them."""
    image, whole = sample(*names), sample(*names)
    for _ in range(random.randint(1, 3)):
        if random.randrange(3):
            fuzz_inode(random, image)
        else:
            fuzz_block(random, image, whole)
    for change in fuzz_log, fuzz_superblock:
        if random.random() < 0.15:
            change(random, image)
    return image[:random.randrange(len(image))] if random.random() < 0.03 else image
