"""From a path to lines of text, within the limits on a file's size."""

import gzip
import os
import zlib
from pathlib import Path
from typing import Any

from ..errors import GpupercError

MAX_BYTES = 256 * 2**20
MAX_LINES = 10**7
MAX_LINE_LENGTH = 4 * 10**6


def path_of(given: Any) -> Path:
    if not isinstance(given, str | os.PathLike) or "\0" in str(given):
        raise GpupercError(f"a file is given by its path, not by {given!r:.60}")
    return Path(given)


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """The lines of a text file, which may be gzipped."""
    data = _read_bytes(path)
    if encoding is None and b"\0" in data:
        raise GpupercError(f"{path} is binary or UTF-16: for UTF-16 text, pass --encoding utf-16")
    try:
        text = data.decode("utf-8" if encoding is None else encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise GpupercError(
            f"{path}, line {line}: this is not {encoding or 'UTF-8'}: name the file's encoding, as in "
            "--encoding cp1252 for a Western Windows file, or save it as UTF-8"
        ) from None
    except (LookupError, TypeError, ValueError):
        raise GpupercError(f"{encoding!r} is not the name of a text encoding, such as cp1252") from None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n", 0, -1) >= MAX_LINES:
        raise GpupercError(f"{path} has more than the limit of {MAX_LINES:,} lines")
    lines = text.split("\n")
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
