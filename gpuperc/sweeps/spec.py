"""A whole run's description, checked: what to count, where to write it, and on what."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..backends import BACKENDS
from ..counts import ranges
from ..counts.entries import kept_ranges
from ..counts.results import Results
from ..engine import trials as engine
from ..errors import GpupercError
from ..model.limits import MAX_SEED
from ..running.pending import Request
from ..store.file import PathLike, is_hdf5, load
from . import values
from .expand import Sweeps, amounts, flag_words
from .options import AMOUNT_KEYS, SWEEP_KEYS, Options, read_sweep_file, word

MAX_KEPT_VALUES = 10**7


@dataclass
class Job:
    sweeps: Sweeps
    output: Path | None
    backend: str
    threads: int | None
    devices: list[int] | str | None
    scheduler: Any
    shard: tuple[int, int]
    max_time: float | None
    dry_run: bool
    quiet: bool

    @property
    def requests(self) -> list[Request]:
        return list(self.sweeps.requests.values())

    @property
    def commands(self) -> list[str | None]:
        shard = " --shard {}/{}".format(*self.shard) if self.shard[1] > 1 else ""
        return [
            None if flags is None else f"gpuperc run {flags}".strip() + shard for flags in self.sweeps.flags
        ]


def job_of(sweep: PathLike | None, flags: dict[str, Any]) -> Job:
    """`sweep` is a TOML file or a result file. A flag that is None was not given."""
    flags = {
        key: list(value) if isinstance(value, Iterator) else value  # each is read several times
        for key, value in flags.items()
        if value is not None
    }
    if sweep is not None and not os.path.isfile(sweep):
        raise GpupercError(
            f"the sweep file {sweep} {'is not a file' if os.path.exists(sweep) else 'does not exist'}"
        )
    is_toml = sweep is not None and not is_hdf5(sweep)
    top, tables = read_sweep_file(Path(sweep or "")) if is_toml else ({}, [])
    # A flag that moves the run elsewhere sets aside the file's choice of processors.
    if "scheduler" in flags:
        top.pop("threads", None)
    if "scheduler" in flags or flags.get("backend") == "cpu":
        top.pop("devices", None)
    given = top | flags
    job = _job_without_sweeps(given)
    names_points = any(key in SWEEP_KEYS and key not in AMOUNT_KEYS for key in given)
    if sweep is not None and not is_toml:
        _add_points_of(load(sweep), job, given)
        job.sweeps.flags = [None]
    elif tables or names_points:
        for number, table in enumerate(tables or [{}], 1):
            try:
                job.sweeps.add(Options.layered(top, table, flags))
            except GpupercError as error:
                raise GpupercError(f"{sweep}, sweep {number}: {error}" if tables else str(error)) from None
    elif not is_toml and job.output and job.output.exists():
        _add_points_of(load(job.output), job, given)
        job.sweeps.flags = [shlex.join(flag_words(given))]
    else:
        raise GpupercError(
            f"{sweep} describes no points: give keys such as K, n and p"
            if is_toml
            else "give a sweep file, or flags such as -K 100 -n 200 -p 0.15"
        )
    _check_kept(job.requests)
    return job


def _job_without_sweeps(given: dict[str, Any]) -> Job:
    backend = given.get("backend", "auto")
    if backend not in BACKENDS:
        raise GpupercError(f"unknown backend {backend!r}: use auto, cuda or cpu")
    for key in ("threads", "devices"):
        if key in given and "scheduler" in given:
            raise GpupercError(f"{key} is for this machine; with a scheduler, each Dask worker has its own")
    devices = given.get("devices")
    if devices is not None and not (isinstance(devices, str) and devices == "all"):
        devices = list(dict.fromkeys(values.integers("devices", devices, 0, 1023)))
    if devices is not None and backend == "cpu":
        raise GpupercError("devices chooses GPUs, but the backend is cpu")
    return Job(
        Sweeps(values.integer("seed", given.get("seed", 0), 0, MAX_SEED)),
        Path(given["output"]) if "output" in given else None,
        backend,
        values.integer("threads", given["threads"], 1, engine.MAX_THREADS) if "threads" in given else None,
        devices,
        given.get("scheduler"),
        values.shard(given.get("shard", "1/1")),
        values.seconds("max-time", given["max_time"]) if "max_time" in given else None,
        values.switch("dry-run", given.get("dry_run", False)),
        values.switch("quiet", given.get("quiet", False)),
    )


def _add_points_of(results: Results, job: Job, given: dict[str, Any]) -> None:
    """Asks for what a result file was asked for, unless the flags ask for other amounts."""
    for key in given:
        if key in SWEEP_KEYS and key not in AMOUNT_KEYS:
            raise GpupercError(f"a result file fixes its points, so {word(key)} cannot be given with one")
    if "seed" not in given:
        job.sweeps.seed = results.seed
    for entry in results.points:
        asked: dict[str, Any] = {
            "trials": max(entry.wanted_trials, 1),
            "keep_trials": ranges.end(kept_ranges(entry)),
        }
        if entry.precision is not None:
            asked["precision"] = entry.precision
        point = replace(entry.point, seed=job.sweeps.seed)
        job.sweeps.ask(Request(point, *amounts(asked | given, point)))


def _check_kept(requests: list[Request]) -> None:
    kept = sum(min(r.keep_trials, r.trials) * len(r.point.statistics) for r in requests)
    if kept > MAX_KEPT_VALUES:
        raise GpupercError(
            f"keep-trials asks for {kept:,} values, and a run keeps at most {MAX_KEPT_VALUES:,}: "
            "gpuperc.trials gives any trial's values again in Python"
        )
