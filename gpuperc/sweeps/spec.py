"""A whole run's description, checked: what to count, where to write it, and on what."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..backends import BACKENDS
from ..engine.trials import MAX_THREADS
from ..errors import GpupercError
from ..model.limits import MAX_SEED
from ..store.file import PathLike, is_hdf5, load
from ..store.provenance import FileFlags, recorded_file_flags
from . import values
from .expand import Sweeps
from .options import POINT_KEYS, LayeredOptions, is_word, word
from .request import Request
from .stored import requests_of, with_stored_points
from .sweep_file import Table, read_sweep_file

MAX_KEPT_VALUES = 10**7


@dataclass
class RunSpec:
    output: Path | None
    backend: str
    threads: int | None
    devices: list[int] | str | None
    scheduler: Any
    shard: tuple[int, int]
    max_time: float | None
    dry_run: bool
    quiet: bool
    scale: Decimal
    seed: int = 0
    requests: list[Request] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)
    """What was read from each workload file."""
    file_flags: FileFlags = field(default_factory=dict)


def parse_run(sweep: PathLike | None, flags: dict[str, Any]) -> RunSpec:
    """`sweep` is a TOML file or a result file. A flag that is None was not given."""
    flags = {key: _flag_value(key, value) for key, value in flags.items() if value is not None}
    path = None if sweep is None else _existing_file(sweep)
    is_result_file = path is not None and is_hdf5(path)
    top, tables = read_sweep_file(path) if path and not is_result_file else ({}, [])
    # A flag that moves the run elsewhere sets aside the file's choice of processors.
    if "scheduler" in flags:
        top.pop("threads", None)
    if "scheduler" in flags or flags.get("backend") == "cpu":
        top.pop("devices", None)
    given = top | flags
    spec = _settings(given)
    earlier = load(spec.output) if spec.output and spec.output.is_file() else None
    source = load(path) if path and is_result_file else earlier
    spec.seed = values.integer("seed", given.get("seed", source.seed if source else 0), 0, MAX_SEED)

    names_points = bool(tables) or any(key in POINT_KEYS for key in given)
    if source and (is_result_file or not (path or names_points)):
        spec.requests = requests_of(source, spec.seed, given)
        spec.file_flags = recorded_file_flags(source)
    elif names_points:
        _add_sweeps(spec, path, top=top, tables=tables, flags=flags)
    elif path:
        raise GpupercError(f"{path} describes no points: give keys such as K, n and p")
    else:
        raise GpupercError("give a sweep file, or flags such as -K 100 -n 200 -p 0.15")
    if earlier and earlier.seed == spec.seed:
        spec.requests = with_stored_points(spec.requests, earlier)
    if names_points or "keep_trials" in given:
        _check_kept(spec.requests)
    return spec


def _flag_value(key: str, value: Any) -> Any:
    if isinstance(value, Iterator):
        # It will be read several times. A list of numbers that is too long is refused later.
        is_unlimited = key in ("workload", "node_sets")
        value = list(value if is_unlimited else itertools.islice(value, values.MAX_POINTS + 1))
    if key != "workload":
        values.check_digits(word(key), value)
    return value


def _path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise GpupercError(f"{name} must be a file name, not a {type(value).__name__}")
    return Path(value)


def _existing_file(sweep: Any) -> Path:
    path = _path("the sweep", sweep)
    if not os.path.isfile(path):
        cause = "is not a file" if os.path.exists(path) else "does not exist"
        raise GpupercError(f"the sweep file {sweep} {cause}")
    return path


def _settings(given: dict[str, Any]) -> RunSpec:
    """A run that has no points yet."""
    backend = given.get("backend", "auto")
    if backend not in BACKENDS:
        raise GpupercError(f"unknown backend {backend!r}: use auto, cuda or cpu")
    for key in ("threads", "devices"):
        if key in given and "scheduler" in given:
            raise GpupercError(f"{key} is for this machine; with a scheduler, each Dask worker has its own")
    devices = given.get("devices")
    if devices is not None and not is_word(devices, "all"):
        devices = list(dict.fromkeys(values.integers("devices", devices, 0, 1023)))
    if devices is not None and backend == "cpu":
        raise GpupercError("devices chooses GPUs, but the backend is cpu")
    scale = values.number("scale", given.get("scale", 1))
    if scale <= 0:
        raise GpupercError(f"scale multiplies the trials, so it must be above 0, not {scale}")
    return RunSpec(
        output=_path("output", given["output"]) if "output" in given else None,
        backend=backend,
        threads=values.integer("threads", given["threads"], 1, MAX_THREADS) if "threads" in given else None,
        devices=devices,
        scheduler=given.get("scheduler"),
        shard=values.shard(given.get("shard", "1/1")),
        max_time=values.seconds("max-time", given["max_time"]) if "max_time" in given else None,
        dry_run=values.switch("dry-run", given.get("dry_run", False)),
        quiet=values.switch("quiet", given.get("quiet", False)),
        scale=scale,
    )


def _add_sweeps(spec: RunSpec, path: Path | None, *, top: Table, tables: list[Table], flags: Table) -> None:
    sweeps = Sweeps(spec.seed, spec.scale)
    for number, table in enumerate(tables or [{}], 1):
        try:
            sweeps.add(LayeredOptions.of(top, table, flags))
        except GpupercError as error:
            raise GpupercError(f"{path}, sweep {number}: {error}" if tables else str(error)) from None
    if not sweeps.requests:
        raise GpupercError(f"{path} has no sweep for scale {spec.scale}: see its min-scale and max-scale")
    spec.requests = list(sweeps.requests.values())
    spec.summaries = sweeps.sources.summaries
    spec.file_flags = sweeps.sources.flags


def _check_kept(requests: list[Request]) -> None:
    kept = sum(
        min(request.keep_trials, request.trials) * len(request.point.statistics) for request in requests
    )
    if kept > MAX_KEPT_VALUES:
        raise GpupercError(
            f"keep-trials asks for {kept:,} values, and a run keeps at most {MAX_KEPT_VALUES:,}: "
            "gpuperc.trials gives any trial's values again in Python"
        )
