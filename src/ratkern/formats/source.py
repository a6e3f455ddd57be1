"""From a path, or "-" for standard input, to bytes, text or lines."""

import io
import os
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import charset_normalizer
from xopen import xopen

from ratkern._base.errors import RatkernError, warn
from ratkern._base.memory import fits

PathLike = str | os.PathLike[str]

MAX_BYTES = 4 * 2**30
_CHUNK = 2**24
# The bytes, their text and its lines are all held at once.
_COPIES = 4
# Among all code pages, a short file fits several equally well and the guess is usually wrong.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]


def source_name(path: PathLike) -> str:
    """What messages call this source."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def read_bytes(path: PathLike) -> bytes:
    """The whole content, with gzip, bzip2, xz or zstd undone whatever the file is called.

    A pipe can be read only once, so call this once per source and pass the result around.
    """
    name = source_name(path)
    try:
        if os.fspath(path) == "-":
            stored = read_limited(sys.stdin.buffer, name)
        else:
            with Path(path).open("rb") as stream:
                stored = read_limited(stream, name)
    except OSError as error:
        raise RatkernError(f"{name}: cannot read: {error.strerror or error}") from error
    return decompress(stored, name)


def decompress(stored: bytes, name: str) -> bytes:
    try:
        with xopen(io.BytesIO(stored), "rb", threads=0) as stream:
            return read_limited(stream, name)
    except (RatkernError, MemoryError):
        raise
    except Exception as error:  # Each decompressor that xopen may pick has its own errors.
        raise RatkernError(f"{name}: the compressed data is truncated or damaged") from error


def read_limited(stream: IO[bytes], name: str) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(_CHUNK):
        chunks.append(chunk)
        size += len(chunk)
        if size > MAX_BYTES or not fits(_COPIES * size):
            raise RatkernError(
                f"{name}: too large: the limit is {MAX_BYTES / 2**30:g} GiB once decompressed, "
                "or what fits in free memory; split the file"
            )
    return b"".join(chunks)


def decode(content: bytes, name: str) -> str:
    r"""Text without a byte-order mark, with `\n` line ends and composed accents (NFC).

    >>> decode("cafe\u0301\r\n".encode("utf-16"), "menu.txt")
    'café\n'
    """
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
        if match is None or "\0" in (text := str(match)):
            raise RatkernError(
                f"{name}: this is a binary file, not text; if it is text, save it as UTF-8"
            )
        if not match.encoding.startswith("utf"):
            warn(f"{name}: not UTF-8, so read as {match.encoding}; save it as UTF-8 to be sure")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def read_text(path: PathLike) -> str:
    return decode(read_bytes(path), source_name(path))


def split_lines(text: str) -> list[str]:
    r"""Split at `\n` only: `str.splitlines` would also split at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    r"""Each line that is not blank, with its number in the file.

    >>> list(numbered_lines("a\n\n b\n"))
    [(1, 'a'), (3, ' b')]
    """
    return ((number, line) for number, line in enumerate(split_lines(text), 1) if line.strip())


def read_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    return numbered_lines(read_text(path))
