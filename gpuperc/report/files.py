"""Writing a page or a figure whole, or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from ..errors import GpupercError


def path_of(given: object, what: str) -> Path:
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        raise GpupercError(f"{what} must be a path, not {given!r}")
    return Path(given)


def write_whole(path: Path, content: bytes) -> None:
    """If the disk fills up, the path keeps what it held before."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # a pipe or a device must not be replaced
            return
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise GpupercError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
