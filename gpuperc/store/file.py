"""Result files on disk. A commit replaces the whole file, so a reader always sees a complete one."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py

from ..counts.results import Results
from ..errors import GpupercError
from ..model.stream import STREAM_VERSION
from .format import FORMAT_NAME, FORMAT_VERSION, decode, encode

PathLike = str | os.PathLike[str]

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_SIGNS_OF_DAMAGE = (OSError, LookupError, ValueError, TypeError, RuntimeError, OverflowError)


def load(path: PathLike) -> Results:
    """Reads a result file. It takes no lock, so it may be called while a run writes the file."""
    check_path(path)
    if not os.path.isfile(path):
        raise GpupercError(f"{path} {'is not a file' if os.path.exists(path) else 'does not exist'}")
    if not is_hdf5(path):
        cause = "not HDF5" if os.path.getsize(path) else "empty"
        raise GpupercError(f"{path} is not a gpuperc result file: it is {cause}")
    with open(path, "rb") as stream:
        try:
            with h5py.File(stream, "r") as file:
                objection = _objection(file)
                if objection is None:
                    return decode(file)
        except _SIGNS_OF_DAMAGE as error:
            raise GpupercError(f"{path} is damaged: {error}") from error
    raise GpupercError(f"{path} {objection}")


def check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise GpupercError(f"a result file is given by its path, not by {path!r}")


def is_hdf5(path: PathLike) -> bool:
    with open(path, "rb") as stream:
        return stream.read(len(_HDF5_SIGNATURE)) == _HDF5_SIGNATURE


@contextmanager
def writing(path: PathLike) -> Iterator[tuple[Results | None, Callable[[Results], None]]]:
    """Makes the caller the file's only writer. Gives what the file holds, and the call that commits."""
    from filelock import FileLock, Timeout  # slow to import, and readers do without it

    check_path(path)
    # Through a symbolic link too, there is one lock and one file.
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise GpupercError(f"cannot write {path}: the folder {Path(path).parent} does not exist")
    if target.exists() and not target.is_file():
        raise GpupercError(f"cannot write {path}: it is not a file")
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    if target.exists() and not os.path.exists(lock.lock_file):
        load(path)  # leave no lock file beside a file that is not ours
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise GpupercError(
            f"another gpuperc is writing {path}: wait for it, or choose another file"
        ) from None
    except NotImplementedError:
        raise GpupercError(f"cannot write {path}: its file system has no locks") from None
    except OSError as error:
        raise GpupercError(f"cannot write {path}: {error.strerror}") from error
    try:
        yield load(path) if target.exists() else None, lambda results: _commit(results, target, path)
    finally:
        if not target.exists():
            with suppress(OSError):
                os.unlink(lock.lock_file)
        lock.release()


def _objection(file: h5py.File) -> str | None:
    if "format" not in file.attrs or str(file.attrs["format"]) != str(FORMAT_NAME.encode()):
        return "is not a gpuperc result file"
    for kind, newest in (("format", FORMAT_VERSION), ("stream", STREAM_VERSION)):
        found = int(file.attrs[f"{kind}_version"])
        if found > newest:
            return (
                f"has {kind} version {found}, and this gpuperc knows up to version {newest}: upgrade gpuperc"
            )
        if found < 1:
            raise ValueError(f"there is no {kind} version {found}")
    return None


def _commit(results: Results, target: Path, shown: PathLike) -> None:
    assert all(entry.point.seed == results.seed for entry in results.points)
    if target.exists() and not os.access(target, os.W_OK):
        raise GpupercError(f"cannot write {shown}: it is read-only")
    image = encode(results)
    # The lock makes one name enough, so a killed run's leftover is reused by the next.
    draft = target.with_name(f".{target.name}.tmp")
    try:
        with open(draft, "wb") as stream:
            stream.write(image)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        kept = "; it holds its last commit" if target.exists() else ""
        raise GpupercError(f"cannot write {shown}: {error.strerror}{kept}") from error
