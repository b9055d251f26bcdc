"""A workload from whatever a user may give for one."""

import os
from dataclasses import replace
from typing import Any

from ...errors import GpupercError
from ...model.limits import MAX_FUNCTIONS, MAX_INPUTS
from ...model.workload import BUILT_IN, Workload, is_frame
from ..frames import has_own_index, table_of_frame
from ..options import ReadOptions, typed_number
from .file import read_table, read_workload
from .functions import two_sided, workload_of


def open_workload(
    source: Any, K: Any = None, seed: int = 0, inputs: Any = None, **file_options: Any
) -> tuple[Workload, str | None]:
    """The workload of a built-in name, a path, a graph, an array or a DataFrame; and what was read."""
    is_built_in = isinstance(source, str) and BUILT_IN.fullmatch(source)
    if isinstance(source, str | os.PathLike) and not is_built_in:
        if not os.path.exists(source) and not BUILT_IN.fullmatch(str(source)):
            raise GpupercError(
                f"{source} is neither a file nor a built-in workload (disjoint, path, cycle, star, regular:D)"
            )
        _refuse("a file, which has one function for each edge", K=K)
        return read_workload(source, inputs, **file_options)
    if is_frame(source):
        _refuse("a DataFrame", K=K, **{key: file_options.pop(key, None) for key in ("header", "encoding")})
        return _read_frame(source, ReadOptions.of(inputs=inputs, header=1, **file_options))
    if not is_built_in:
        _refuse("a graph or a list of functions", K=K, inputs=inputs, **file_options)
        return Workload.of(source), None
    _refuse("a built-in workload", **file_options)
    if K is None:
        raise GpupercError(f"{source} needs a number of functions: give -K")
    inputs = 2 if inputs is None else typed_number("inputs", inputs, 1, MAX_INPUTS)
    return Workload.built_in(source, typed_number("K", K, 1, MAX_FUNCTIONS), inputs, seed), None


def _read_frame(frame: Any, options: ReadOptions) -> tuple[Workload, str]:
    is_matrix = options.layout in ("matrix", "incidence") or (
        len(frame) > 2 and list(frame.index) == list(frame.columns) and not options.shape_given
    )
    table = table_of_frame(frame, index=is_matrix or (has_own_index(frame) and not options.columns))
    # A matrix's reader takes the names along the top for itself.
    functions = read_table(table, replace(options, header=0) if is_matrix else options)
    return workload_of(two_sided(functions) if options.bipartite else functions, "DataFrame")


def _refuse(source: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise GpupercError(f"{'-K' if name == 'K' else '--' + name} does not apply to {source}")
