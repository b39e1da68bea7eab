"""Reads PE files with LIEF, where Wine cannot run them or is laxer than Windows: judge.py FILE [QUESTION]

The file is checked against the rules of the PE specification. Then the question's answer is printed:

anchors          the payload of each anchor, as the program would find it
section NAME     that section
resources        the path and the SHA-256 of each resource
merged-resources the same, with no check: GNU ld does not round the size of a section in which it merged two trees
"""

import hashlib
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import lief

Directory = lief.PE.DataDirectory.TYPES


def align(value: int, to: int) -> int:
    return -(-value // to) * to


def check(image: lief.PE.Binary, raw: bytes) -> None:
    header = image.optional_header
    table = image.dos_header.addressof_new_exeheader + 24 + image.header.sizeof_optional_header
    assert table + 40 * len(image.sections) <= header.sizeof_headers
    assert header.sizeof_headers % header.file_alignment == 0
    address, offset = align(header.sizeof_headers, header.section_alignment), header.sizeof_headers
    for section in image.sections:
        assert section.virtual_address == address, f"{section.name} does not follow its neighbour"
        assert section.virtual_size > 0, section.name
        address = align(address + section.virtual_size, header.section_alignment)
        assert section.sizeof_raw_data % header.file_alignment == 0, section.name
        assert section.sizeof_raw_data <= address - section.virtual_address, section.name
        # Signing tools hash the sections as one run of bytes.
        assert section.pointerto_raw_data == (offset if section.sizeof_raw_data else 0), section.name
        offset += section.sizeof_raw_data
    assert offset <= len(raw)
    assert header.sizeof_image == address
    assert header.checksum in (0, image.compute_checksum())
    for directory in image.data_directories:
        if directory.size and directory.type != Directory.CERTIFICATE_TABLE:
            assert directory.rva + directory.size <= address, directory.type
    for entry in image.debug:
        if entry.addressof_rawdata:
            assert entry.pointerto_rawdata == image.rva_to_offset(entry.addressof_rawdata)


def section_named(image: lief.PE.Binary, name: str) -> lief.PE.Section:
    return next(section for section in image.sections if section.name == name)


def payloads(image: lief.PE.Binary, raw: bytes) -> Iterator[bytes]:
    section = section_named(image, ".ingra")
    anchors = bytes(section.content)
    word = "q" if image.optional_header.magic == lief.PE.PE_TYPE.PE32_PLUS else "i4x"
    for at in range(0, len(anchors), 8):
        if anchors.startswith(b"\x89ingrain", at):
            near, far, size = struct.unpack_from(f"<i{word}{word}", anchors, at + 12)
            offset = image.rva_to_offset(section.virtual_address + at + near + far)
            yield raw[offset : offset + size]


def resources(node: lief.PE.ResourceNode, path: str) -> Iterator[bytes]:
    # Windows searches a directory by halves: names first, then numbers, each in order.
    keys = [(0, child.name.encode("utf-16-be")) if child.has_name else (1, child.id) for child in node.childs]
    assert keys == sorted(keys), path
    for child in node.childs:
        here = f"{path}/{child.name if child.has_name else child.id}"
        if isinstance(child, lief.PE.ResourceData):
            yield f"{here} {hashlib.sha256(bytes(child.content)).hexdigest()}\n".encode()
        else:
            yield from resources(child, here)


def answer(path: Path, question: list[str]) -> bytes:
    raw = path.read_bytes()
    image = lief.PE.parse(path)
    assert image is not None
    if question != ["merged-resources"]:
        check(image, raw)
    match question:
        case []:
            return b""
        case ["anchors"]:
            return b"".join(payloads(image, raw))
        case ["section", name]:
            section = section_named(image, name)
            return bytes(section.content)[: section.virtual_size]
        case ["resources" | "merged-resources"]:
            return b"".join(resources(image.resources, ""))
    raise ValueError(question)


# LIEF logs that it finds no string table in a file that a resource editor has changed.
lief.logging.disable()
sys.stdout.buffer.write(answer(Path(sys.argv[1]), sys.argv[2:]))
