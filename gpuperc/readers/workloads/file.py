"""Reading a workload file: which kind it is, and which reader takes it."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

from ...errors import GpupercError
from ...model.limits import MAX_INPUTS
from ...model.workload import Workload
from ..options import Options
from ..table import Rows, quote, rows_of
from ..text import read_lines
from .edge_lists import read_adjacency_lists, read_edge_list, two_sided
from .functions import Listing, workload_of
from .matrices import read_dense_matrix, read_matrix_market, read_metis

_OTHER_FORMATS = {
    "GML": r"graph\s*\[",
    "Graphviz": r"(strict )?(di)?graph\b.*\{",
    "XML or HTML": r"<(\?xml|graphml|gexf|html|!doctype)",
    "JSON": r'[\[{]\s*$|\[\s*[\[{]|\{\s*"',
    "Pajek": r"\*(vertices|network)\b",
    "DIMACS": r"p (edge|col|sp|max) +[0-9]+ +[0-9]+",
}


def read_workload(
    path: str | PathLike[str],
    inputs: Any = None,
    header: Any = None,
    columns: Any = None,
    layout: Any = None,
    *,
    bipartite: Any = None,
    encoding: Any = None,
    comments: Any = None,
) -> tuple[Workload, str]:
    """The workload with one function for each edge of a file, and one line on what was read and dropped.

    `inputs` is the number of columns that make a function, or "all". `header` is the number of rows
    above the data. `columns` are those of the ids, counted from 1. `layout` is "edges", "adjacency" or
    "matrix". Leave them out unless the file needs them: an ambiguous one is refused with the one to give.
    """
    options, path = Options.of(inputs, header, columns, layout), Path(path)
    text = read_lines(path, encoding)
    if options.layout is None and options.header is None and options.columns is None:
        _refuse_other_formats(path, text)
    rows = rows_of(path, text)
    if not len(rows):
        raise GpupercError(f"{path} lists no edges: it is empty, or all comments")
    listing = _listing(rows, options)
    return workload_of(two_sided(listing) if bipartite else listing, path.name)


def _refuse_other_formats(path: Path, text: list[str]) -> None:
    for number, line in enumerate(text[:30], 1):
        for name, pattern in _OTHER_FORMATS.items():
            if re.match(pattern, line[:200].strip(), re.IGNORECASE):
                raise GpupercError(
                    f"{path}, {quote(text, number)}: this is {name}, so save the graph "
                    "as an edge list, or pass --layout edges if it is one"
                )


def _listing(rows: Rows, options: Options) -> Listing:
    banner = next((line for line in rows.text if line.strip()), "").strip()
    may_be_any_graph = options.inputs == 2 and options.columns is None
    if re.match(r"%+ ?MatrixMarket", banner, re.IGNORECASE):
        if not may_be_any_graph or options.header is not None or options.layout not in (None, "edges"):
            raise GpupercError(
                f"{rows.path} is Matrix Market, which says how to read it: leave out the flags"
            )
        return read_matrix_market(rows, banner)
    if options.columns is None:
        # A spreadsheet's table may have empty columns before it and inside it.
        columns = range(min(rows.usual_width, 2 * MAX_INPUTS))
        rows = rows.without_columns([column for column in columns if not rows.column(column).any()])
    if options.layout == "adjacency":
        return read_metis(rows, strict=False) or read_adjacency_lists(rows, options)
    if may_be_any_graph and options.layout is None and (listing := read_metis(rows, strict=True)):
        return listing
    if options.layout == "matrix" or not options.shape_given:
        below = rows.select(slice(min(options.header or 0, len(rows) - 1), None))
        if listing := read_dense_matrix(below, declared=options.layout == "matrix"):
            return listing
    listing = read_edge_list(rows, options)
    return two_sided(listing) if may_be_any_graph and re.match(r"% bip\b", banner) else listing
