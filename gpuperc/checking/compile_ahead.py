"""Compiles on every core what the checks will need, since that is most of a first check's time."""

import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from ..backends.cuda.shapes import every_config
from ..backends.cuda.source import build_for
from ..machine import available_cores, host_memory
from ..model.point import Point
from .kinds import Kind

if TYPE_CHECKING:
    from ..backends.cuda.card import Card

MOST_COMPILERS = 16
COMPILER_BYTES = 2**30


class Compilers:
    """Their failures do not matter: whatever is still missing is compiled again when it is needed."""

    def __init__(self, cards: Sequence["Card"], kinds: Sequence[Kind]) -> None:
        count = min(MOST_COMPILERS, available_cores(), host_memory() // COMPILER_BYTES)
        self._pool = ThreadPoolExecutor(max(1, count))
        self._for_the_cpu: dict[object, Future[object]] = {}
        one_for_each_code = {_cpu_code(kind.point): kind for kind in kinds}
        if count > 1 and len(one_for_each_code) > 1:
            for code, kind in one_for_each_code.items():
                self._for_the_cpu[code] = self._pool.submit(_fill_numbas_cache, kind)
        for card in cards:
            for point in (kind.point for kind in kinds if not kind.point.rare):
                configs = {build_for(point, config): config for config in every_config(point, card.limits)}
                for config in configs.values():
                    self._pool.submit(card.compile, point, config)

    def wait_for(self, kind: Kind) -> None:
        """Returns when the CPU's code for this kind is in the cache, if a process is putting it there."""
        if future := self._for_the_cpu.get(_cpu_code(kind.point)):
            future.exception()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _cpu_code(point: Point) -> object:
    """Equal for points that the CPU runs with the same machine code, or nearly."""
    return point.row_source, point.critical, point.costs, point.rare, point.capacity > 1


def _fill_numbas_cache(kind: Kind) -> object:
    """numba compiles one function at a time in each process, so this takes a process of its own."""
    command = [sys.executable, "-P", "-m", "gpuperc", "check", "--backend", "cpu", "--only", kind.name]
    # With this process's search path, so that the child runs the same gpuperc.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    return subprocess.run(command, env=environment, capture_output=True)
