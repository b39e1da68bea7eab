"""Adds a checksum to an image as a build script would: checksums.py KIND INPUT OUTPUT."""

import binascii
import hashlib
import struct
import sys
import zlib
from collections.abc import Callable
from pathlib import Path


def crc(body: bytes) -> bytes:
    return struct.pack("<I", zlib.crc32(body))


def length(body: bytes) -> bytes:
    return struct.pack("<I", len(body))


def crc_in_zeroed_field(body: bytes) -> bytes:
    return body[:28] + crc(body[:28] + bytes(4) + body[32:]) + body[32:]


def second_in_flash(body: bytes) -> bytes:
    return b"bootloader".ljust(4096, b"\xff") + (body + crc(body)).ljust(1 << 17, b"\xff") + b"calibration"


KINDS: dict[str, Callable[[bytes], bytes]] = {
    "crc32": lambda body: body + crc(body),
    "crc32-big": lambda body: body + crc(body)[::-1],
    "crc32-erased": lambda body: body + crc(body) + b"\xff" * 1000,
    "crc32-zeros": lambda body: body + crc(body) + bytes(1000),
    "crc32-merged": second_in_flash,
    "adler32": lambda body: body + struct.pack(">I", zlib.adler32(body)),
    "md5": lambda body: body + hashlib.md5(body).digest(),
    "sha1": lambda body: body + hashlib.sha1(body).digest(),
    "sha224": lambda body: body + hashlib.sha224(body).digest(),
    "sha256": lambda body: body + hashlib.sha256(body).digest(),
    "sha384": lambda body: body + hashlib.sha384(body).digest(),
    "sha512": lambda body: body + hashlib.sha512(body).digest(),
    "crc16": lambda body: body + struct.pack(">H", binascii.crc_hqx(body, 0xFFFF)),
    "sum": lambda body: body + struct.pack("<I", sum(body)),
    "word-sum": lambda body: body + struct.pack("<I", sum(struct.unpack(f"<{len(body) // 4}I", body)) % (1 << 32)),
    "signed": lambda body: body + hashlib.sha256(body).digest() + bytes(range(64)),
    "trailer": lambda body: body + b"TAIL" + length(body) + crc(body),
    "marked": lambda body: body + b"CRC!" + crc(body),
    "text": lambda body: body + hashlib.sha256(body).hexdigest().encode() + b"  -\n",
    "header": lambda body: b"HEAD" + crc(body) + body,
    "header-sha256": lambda body: (b"HEAD" + length(body) + hashlib.sha256(body).digest()).ljust(256, b"\0") + body,
    "field": crc_in_zeroed_field,
}

kind, source, target = sys.argv[1:]
Path(target).write_bytes(KINDS[kind](Path(source).read_bytes()))
