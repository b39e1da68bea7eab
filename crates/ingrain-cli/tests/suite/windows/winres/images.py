"""Writes icons of plain colours, so that a pixel shows which image Windows picked."""

import struct
import zlib
from pathlib import Path


def png(width: int, height: int, colour: str) -> bytes:
    rows = (b"\0" + bytes.fromhex(colour + "ff") * width) * height
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def bitmap(side: int, depth: int, colour: str) -> bytes:
    pixel = bytes.fromhex(colour)[::-1]
    size = side * side * depth // 8
    pixels = (pixel + b"\xff") * side * side if depth == 32 else (pixel + b"\0") * 2**depth + bytes(size)
    mask = bytes(-(-side // 32) * 4 * side)
    return struct.pack("<IIIHH24x", 40, side, 2 * side, 1, depth) + pixels + mask


def ico(*images: tuple[int, bytes]) -> bytes:
    """As many editors do, this leaves each entry's planes and depth at 0."""
    directory, offset = struct.pack("<HHH", 0, 1, len(images)), 6 + 16 * len(images)
    for side, image in images:
        directory += struct.pack("<BB6xII", side % 256, side % 256, len(image), offset)
        offset += len(image)
    return directory + b"".join(image for _, image in images)


FILES = {
    "app.ico": ico(
        (32, bitmap(32, 4, "111111")),
        (16, bitmap(16, 32, "00ff00")),
        (32, bitmap(32, 32, "ff0000")),
        (48, bitmap(48, 8, "222222")),
        (256, png(256, 256, "333333")),
    ),
    "old.ico": ico((16, bitmap(16, 32, "444444")), (32, bitmap(32, 32, "555555"))),
    "app.png": png(256, 256, "0000ff"),
    "large.png": png(1024, 1024, "0000ff"),
    "long.png": png(4097, 1, "0000ff"),
    "wide.png": png(64, 32, "0000ff"),
}
for name, contents in FILES.items():
    Path(name).write_bytes(contents)
