"""Measures the cases on a backend."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ..backends import Backend
from ..engine.trials import check_memory, count_trials
from ..errors import GpupercError
from ..machine import available_cores
from ..model.point import Point
from ..model.workload import Workload
from ..running import run
from . import baselines
from .cases import GROUPS, Case
from .timing import ROUNDS, Contender, Spread, rates

# A run opens its device and its file once, so only a long one shows the rate that it keeps.
RUN_LENGTH = 25
PHILOX_THREADS = 2**20
RARE_GROUPS = ("rare", "rare-large")
# These take minutes each, and run only when they are named.
SLOW_GROUPS = ("large", *RARE_GROUPS)


@dataclass(frozen=True)
class Comparison:
    name: str
    rate: Spread
    ratio: Spread
    """gpuperc's rate over this one, round by round."""


@dataclass(frozen=True)
class Row:
    backend: str
    group: str
    label: str
    rate: Spread
    """Trials a second. On the CPU they are one thread's, but for the group `threads`."""
    baselines: list[Comparison]


def chosen_groups(names: str | None) -> list[str]:
    known = [*GROUPS, *RARE_GROUPS]
    if names is None:
        return [group for group in known if group not in SLOW_GROUPS]
    groups = [name.strip() for name in names.split(",")]
    for group in groups:
        if group not in known:
            raise GpupercError(f"unknown group {group!r}: use {', '.join(known)}")
    return groups


def measure(backend: Backend, groups: Sequence[str], seconds: float) -> Iterator[Row]:
    """`seconds` is roughly what each contender of a row gets."""
    for group in groups:
        if group in RARE_GROUPS or (backend.name == "cuda" and group in ("costs", "threads")):
            continue
        for case in GROUPS[group]():
            check_memory(backend, case.point)
            contenders = _contenders(backend, group, case, seconds / ROUNDS)
            ours, *theirs = rates(contenders, 1 if case.is_timed_once else ROUNDS)
            comparisons = [
                Comparison(other.name, Spread.of(rate), Spread.of(np.divide(ours, rate).tolist()))
                for other, rate in zip(contenders[1:], theirs, strict=True)
            ]
            yield Row(backend.name, group, case.label, Spread.of(ours), comparisons)
            backend.close()


def philox_rate(backend: Backend, seconds: float) -> Spread | None:
    """A card's Philox4x32-10 calls a second, when it does nothing else."""
    if backend.name != "cuda":
        return None
    from ..backends.cuda.backend import PROBE, CudaBackend

    assert isinstance(backend, CudaBackend)
    calls = Contender("", lambda start, stop: backend.card.philox_only(PROBE, PHILOX_THREADS, stop - start))
    calls.warm_up(seconds / ROUNDS)
    return Spread.of([PHILOX_THREADS * rate for rate in rates([calls])[0]])


def _contenders(backend: Backend, group: str, case: Case, seconds: float) -> list[Contender]:
    """What the row is about, and then its baselines, all warm."""
    point = case.point
    if case.is_timed_once:
        named = [("", point), (case.reference_name, case.reference)]
        return [_single_trial(name, backend, one) for name, one in named if one is not None]
    kernel = _kernel("one thread" if backend.name == "cpu" else "the kernel", backend, point, seconds)
    if group == "threads":
        threads = max(2, available_cores())
        return [Contender("", partial(_in_threads, backend, point, threads), threads * kernel.batch), kernel]
    if group == "run":
        return [Contender("", partial(_in_a_run, backend, point), RUN_LENGTH * kernel.batch), kernel]
    if case.reference:
        return [
            kernel,
            _kernel(case.reference_name, backend, case.reference, seconds),
        ]
    others = [] if point.costs else _peers(backend, point)
    for other in others:
        other.warm_up(seconds)
    return [kernel, *others]


def _kernel(name: str, backend: Backend, point: Point, seconds: float) -> Contender:
    contender = Contender(name, partial(count_trials, backend, point), backend.smallest_batch(point))
    contender.warm_up(seconds)
    if backend.name == "cuda":
        from ..backends.cuda.backend import CudaBackend

        assert isinstance(backend, CudaBackend)
        backend.tune(point)
    return contender


def _single_trial(name: str, backend: Backend, point: Point) -> Contender:
    # A small point compiles the code, and no trial at all builds the large one's tables.
    count_trials(backend, replace(point, workload=Workload.built_in("cycle", 1000)), 0, 1)
    backend.columns(point, 0, 0)
    return Contender(name, partial(count_trials, backend, point), backend.smallest_batch(point))


def _peers(backend: Backend, point: Point) -> list[Contender]:
    random = np.random.default_rng(0)

    def repeat(recipe: baselines.Recipe, start: int, stop: int) -> None:
        for _ in range(start, stop):
            recipe(random, point)

    peers = [Contender(f"SciPy {one.__name__}", partial(repeat, one)) for one in baselines.recipes_for(point)]
    if (
        backend.name == "cuda"
        and point.is_the_papers_model
        and point.method.gives_placement
        and point.m * point.n <= baselines.MOST_DENSE_CELLS
    ):
        peers.append(
            Contender("CuPy arrays", lambda start, stop: baselines.cupy_isolated(point, stop - start))
        )
    return peers


def _in_threads(backend: Backend, point: Point, threads: int, start: int, stop: int) -> None:
    # In pieces, as a run has them: with one share each, the slower core would set the pace of all.
    step = max(1, (stop - start) // (8 * threads))
    with ThreadPoolExecutor(threads) as pool:
        list(
            pool.map(
                lambda at: count_trials(backend, point, at, min(at + step, stop)), range(start, stop, step)
            )
        )


def _in_a_run(backend: Backend, point: Point, start: int, stop: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run(
            output=Path(folder, "bench.h5"),
            workload=point.workload,
            n=point.n,
            p=point.p,
            trials=stop - start,
            backend=backend.name,
            threads=1,
            quiet=True,
        )
