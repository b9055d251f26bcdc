"""The checks that `gpuperc check` makes, and the facts that it reports with them."""

import math
import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING

from .. import __version__
from ..backends import Backend
from ..backends.cuda.shapes import every_config, launch_configs
from ..backends.cuda.smaller_case import SIZES
from ..backends.cuda.trial_text import replay_command
from ..engine.trials import check_memory
from ..model.point import Point
from ..model.stream import STREAM_VERSION
from ..model.workload import Workload
from ..terminal import counted, memory_text
from .compile_ahead import Compilers
from .gpu import config_fault, trials_to_fill
from .kinds import PINNED_TRIAL, Kind
from .known_answers import philox_fault, pinned_fault
from .rare_tails import rare_fault

if TYPE_CHECKING:
    from ..backends.cuda.backend import CudaBackend

RATE_SECONDS = 0.5
_THRESHOLD_P = math.sqrt(math.log(1000) / 2000)
TIMED_POINTS = {
    "cycle": Point(Workload.built_in("cycle", 1000), 2000, _THRESHOLD_P),
    "direct": Point(Workload.built_in("disjoint", 1000), 2000, _THRESHOLD_P, sampler="direct"),
}


@dataclass(frozen=True)
class Finding:
    subject: str
    scope: str
    """What was compared, in a few words."""
    faults: list[str]


def machine_lines(cpu: Backend, gpus: Sequence["CudaBackend"]) -> list[str]:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scipy"))
    lines = [
        f"gpuperc {__version__}, stream version {STREAM_VERSION}",
        f"Python {platform.python_version()} on {platform.platform()}; {libraries}",
        f"cpu: {cpu.device}",
    ]
    for gpu in gpus:
        versions = ", ".join(f"{name} {value}" for name, value in gpu.card.versions().items())
        lines.append(f"cuda: {gpu.device}, {memory_text(gpu.card.memory.total_bytes)}; {versions}")
    return lines


def findings(cpu: Backend, gpus: Sequence["CudaBackend"], kinds: Sequence[Kind]) -> Iterator[Finding]:
    yield Finding("Philox", "known answers", _listed(philox_fault()))
    with closing(Compilers([gpu.card for gpu in gpus], kinds)) as compilers:
        for kind in kinds:
            compilers.wait_for(kind)
            if kind.point.rare:
                yield Finding(kind.name, "exact value", _listed(rare_fault(kind.point, kind.exact)))
                continue
            scopes = ["pinned trial"]
            faults = _listed(pinned_fault(cpu, kind))
            for gpu in gpus:
                on_card = _compare(cpu, gpu, kind)
                scopes.append(on_card.scope)
                faults += on_card.faults
            yield Finding(kind.name, "; ".join(dict.fromkeys(scopes)), faults)


def replayed(cpu: Backend, gpus: Sequence["CudaBackend"], point: Point, trial: int) -> Iterator[Finding]:
    """One trial on the CPU, and then on each card in each configuration that could have run it."""
    check_memory(cpu, point)
    expected = cpu.columns(point, trial, trial + 1)
    values = zip(point.kernel_statistics, expected[0].tolist(), strict=True)
    yield Finding("cpu", ", ".join(f"{name} {value:,}" for name, value in values), [])
    for gpu in gpus:
        check_memory(gpu, point)
        # A smaller case stands in for large points, and so runs in configurations that are not its own.
        configs = every_config if max(SIZES) >= point.K else launch_configs
        for config in configs(point, gpu.card.limits):
            fault = config_fault(gpu.card, point, config, range(trial, trial + 1), expected)
            yield Finding(gpu.device, str(config), [fault.text] if fault else [])


def rate(backend: Backend, point: Point) -> float:
    """Trials a second, from one batch that is long enough to time."""
    trials = 1
    backend.histograms(point, 0, trials)
    while True:
        began = time.perf_counter()
        backend.histograms(point, 0, trials)
        seconds = time.perf_counter() - began
        if seconds > RATE_SECONDS / 4:
            return trials / seconds
        trials *= 4


def _compare(cpu: Backend, gpu: "CudaBackend", kind: Kind) -> Finding:
    """The card against the CPU, from the pinned trial on, in every configuration."""
    point = kind.point
    card = gpu.card
    counts = {config: trials_to_fill(card, point, config) for config in every_config(point, card.limits)}
    trials = range(PINNED_TRIAL, PINNED_TRIAL + max(counts.values()))
    expected = cpu.columns(point, trials.start, trials.stop)
    faults = {}
    for config, count in counts.items():
        if fault := config_fault(card, point, config, trials[:count], expected[:count]):
            faults[config] = fault
    scope = f"{counted(sum(counts.values()), 'GPU trial')} in {counted(len(counts), 'configuration')}"
    if not faults:
        return Finding(kind.name, scope, [])
    config, first = next(iter(faults.items()))
    text = (
        f"{gpu.device} fails in {len(faults)} of {len(counts)} configurations. With {config}: {first.text}. "
        f"To replay the trial: {replay_command(point, first.trial)}"
    )
    return Finding(kind.name, scope, [text])


def _listed(fault: str | None) -> list[str]:
    return [fault] if fault else []
