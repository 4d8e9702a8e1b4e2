"""A disk whose reads each take 1 ms, however many are in flight.

QEMU cannot add latency to an image file, so this is a server of the NBD protocol on a private Unix
socket, with the image in memory. Writes are not delayed. QEMU keeps at most 16 requests at an NBD
server, which bounds what a guest can gain by overlapping them.
"""

from __future__ import annotations

import contextlib
import queue
import socket
import struct
import tempfile
import threading
import time
from typing import Iterator

LATENCY = 0.001  # seconds

GREETING = struct.Struct(">8sQQI124x")  # the protocol's "oldstyle" handshake
REQUEST = struct.Struct(">IHHQQI")  # magic, flags, command, cookie, offset, length
REPLY = struct.Struct(">IIQ")  # magic, error, cookie
GREETING_MAGIC, REPLY_MAGIC = 0x00420281861253, 0x67446698
HAS_FLAGS, SEND_FLUSH = 1, 4
READ, WRITE, DISCONNECT = 0, 1, 2


def replies_send(connection: socket.socket,
                 replies: queue.SimpleQueue[tuple[float, bytes] | None]) -> None:
    with contextlib.suppress(ConnectionError):
        for due, reply in iter(replies.get, None):
            wait = due - time.monotonic()
            if wait > 0:
                time.sleep(wait)
            connection.sendall(reply)


def serve(listener: socket.socket, image: bytearray, latency: float) -> None:
    """Serves one client, until it goes."""
    connection = listener.accept()[0]
    replies: queue.SimpleQueue[tuple[float, bytes] | None] = queue.SimpleQueue()
    sender = threading.Thread(target=replies_send, args=(connection, replies), daemon=True)
    sender.start()
    with connection, connection.makefile("rb") as requests:
        with contextlib.suppress(ConnectionError):
            connection.sendall(GREETING.pack(b"NBDMAGIC", GREETING_MAGIC, len(image),
                                             HAS_FLAGS | SEND_FLUSH))
            while len(header := requests.read(REQUEST.size)) == REQUEST.size:
                command, cookie, offset, length = REQUEST.unpack(header)[2:]
                due, reply = 0.0, REPLY.pack(REPLY_MAGIC, 0, cookie)
                if command == DISCONNECT:
                    break
                if command == READ:
                    due, reply = time.monotonic() + latency, reply + image[offset:offset + length]
                elif command == WRITE:
                    image[offset:offset + length] = requests.read(length)
                replies.put((due, reply))
        replies.put(None)
        sender.join()


@contextlib.contextmanager
def slow_disk(image: bytes, latency: float = LATENCY) -> Iterator[list[str]]:
    """Serves a copy of image, and gives the arguments that attach it to one QEMU."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        path = f"{folder}/disk"
        listener.bind(path)
        listener.listen(1)
        threading.Thread(target=serve, args=(listener, bytearray(image), latency),
                         daemon=True).start()
        yield ["-global", "virtio-mmio.force-legacy=false",
               "-drive", "if=none,id=disk,driver=nbd,server.type=unix,"
               f"server.path={path.replace(',', ',,')}",
               "-device", "virtio-blk-device,drive=disk"]
