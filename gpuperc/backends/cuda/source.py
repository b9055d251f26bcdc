"""The kernels' text, and the build of it that a point needs."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...model.point import Point
from ...model.statistics import COLUMNS
from .arguments import source_fields
from .rows import row_source
from .shapes import LaunchConfig

_PACKAGE = Path(__file__).parents[2]
# Installed, the kernels are inside the package; in a checkout they are beside it.
KERNELS = _PACKAGE / "kernels" if (_PACKAGE / "kernels").is_dir() else _PACKAGE.parent / "kernels"
_INCLUDE = re.compile(r'^#include (?:"(.+)"|ROW_SOURCE)$', re.MULTILINE)


@dataclass(frozen=True)
class Build:
    code: str
    options: tuple[str, ...]


def build_for(point: Point, config: LaunchConfig) -> Build:
    """What to compile. kernels/arguments.cuh explains the macros."""
    source = row_source(point)
    defines = {
        "STATISTICS": len(point.kernel_statistics),
        **{f"COLUMN_{name.upper()}": COLUMNS[name] for name in point.kernel_statistics},
        "CRITICAL": point.critical,
        "WHOLE_THRESHOLDS": point.law.has_whole_values,
        "HAS_CAPACITY": point.capacity > 1,
        "K_EXCEEDS_N": point.slots < point.K,
        "TRIALS_PER_BLOCK": config.trials_per_block,
        "CACHES_ROWS": config.caches_rows,
        **source.defines(point),
    }
    options = (
        "-std=c++17",
        f"-DIN_SHARED={config.in_shared.name}",
        *(f"-D{name}={int(value)}" for name, value in defines.items()),
    )
    return Build(_code(source.header, source_fields(point)), options)


@cache
def _code(row_header: str, fields: str) -> str:
    """trial.cu with each header pasted where it is first included, so that CuPy's cache sees every change."""
    pasted: set[Path] = set()

    def text_of(path: Path) -> str:
        if path in pasted:
            return ""
        pasted.add(path)

        def header(include: re.Match[str]) -> str:
            return text_of((path.parent / include[1] if include[1] else KERNELS / row_header).resolve())

        return _INCLUDE.sub(header, path.read_text("ascii"))

    return f"#define SOURCE_FIELDS {fields}\n{text_of(KERNELS / 'trial.cu')}"
