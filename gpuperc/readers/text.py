"""From a path to lines of text, within the limits on a file's size."""

import gzip
import os
import zlib
from pathlib import Path

from ..errors import GpupercError

MAX_BYTES = 256 * 2**20
MAX_LINES = 10**7
MAX_LINE_LENGTH = 4 * 10**6


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """The lines of a UTF-8 file, which may be gzipped."""
    data = _read_bytes(path).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        raise GpupercError(f"{path} is binary or UTF-16: save it as UTF-8 text, plain or gzipped")
    if data.count(b"\n", 0, -1) >= MAX_LINES:
        raise GpupercError(f"{path} has more than the limit of {MAX_LINES:,} lines")
    try:
        lines = data.decode(encoding or "utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GpupercError(
            f"{path}, line {line}: this is not UTF-8, so save the file as UTF-8 text"
        ) from None
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise GpupercError(f"{path} has a line longer than the limit of {MAX_LINE_LENGTH:,} characters")
    return lines


def _read_bytes(path: Path) -> bytes:
    too_large = GpupercError(f"{path} holds more than the limit of {MAX_BYTES >> 20} MiB of text")
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise too_large
            gzipped = file.peek(2).startswith(b"\x1f\x8b")
            data = (gzip.GzipFile(fileobj=file) if gzipped else file).read(MAX_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise GpupercError(f"{path} is a damaged or truncated gzip file") from None
    except OSError as error:
        raise GpupercError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise too_large
    return data
