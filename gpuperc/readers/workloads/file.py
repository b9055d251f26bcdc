"""Reading a workload file: which kind it is, and which reader takes it.

One rule holds throughout: every cell is accounted for. A line, row or column that is left out, and that
could hold ids, is explained by the file, or else the user is asked. A known format explains all of its cells.
In any other table, `comments` accounts for lines, `headers` for rows and `columns` for columns.
"""

import re
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import GpupercError
from ...model.limits import MAX_INPUTS
from ...model.workload import Workload
from ..options import ReadOptions
from ..table import FieldTable, table_of
from ..text import path_of, read_lines
from .comments import with_hashtag_rows
from .edge_lists import read_adjacency_lists, read_columns, read_edge_list
from .functions import ListedFunctions, two_sided, workload_of
from .matrices import read_matrix
from .networkx_formats import read_with_networkx
from .sized_formats import read_dimacs, read_hmetis, read_matrix_market, read_metis_graph, read_metis_mesh

# How a line near the top of each format starts.
_SIGNATURES = {
    "GML": r"graph\s*\[",
    "GraphML": r"(<.*)?<graphml",
    "GEXF": r"(<.*)?<gexf",
    "Pajek": r"\*(vertices|network)\b",
    "DIMACS": r"p[ \t]+(edges?|col|sp|max|min|asn)[ \t]+[0-9]+[ \t]+[0-9]+",
    "Graphviz": r"(strict )?(di)?graph\b.*\{",
    "XML or HTML": r"<(\?xml|html|!doctype)",
    "JSON": r'[\[{]\s*$|\[\s*[\[{]|\{\s*"',
}
_READER_OF_SUFFIX = {".hgr": read_hmetis, ".mesh": read_metis_mesh}


def read_workload(
    path: str | PathLike[str],
    inputs: Any = None,
    header: Any = None,
    columns: Any = None,
    layout: Any = None,
    *,
    bipartite: bool | None = None,
    encoding: str | None = None,
    comments: str | None = None,
) -> tuple[Workload, str]:
    """The workload with one function for each edge of a file, and one line on what was read and dropped.

    `inputs` is the number of columns that make a function, or "all". `header` is the number of rows
    above the data. `columns` are those of the ids, counted from 1. `layout` is "edges", "adjacency",
    "matrix", "incidence" or "columns". `bipartite` gives each of two columns ids of its own. `encoding`
    names one other than UTF-8. `comments` is "skip" or "read", for lines such as `#red,#blue`.
    Leave them out unless the file needs them: an ambiguous one is refused with the one to give.
    """
    options = ReadOptions.of(
        inputs=inputs, header=header, columns=columns, layout=layout, bipartite=bipartite, comments=comments
    )
    path = path_of(path)
    text = read_lines(path, encoding)
    may_have_format = options.layout is None and options.header is None and options.columns is None
    if may_have_format and (file_format := _format_of(text)):
        return workload_of(_read_format(path, text, file_format, options), path.name)
    table = table_of(path, text)
    banner = next((line for line in text if line.strip()), "").strip()
    if len(table) and re.match(r"%+ ?MatrixMarket", banner, re.IGNORECASE):
        if (
            options.inputs != 2
            or options.columns
            or options.header is not None
            or layout not in (None, "edges")
        ):
            raise GpupercError(f"{path} is Matrix Market, which says how to read it: leave out the flags")
        if options.bipartite and "general" not in banner.lower():
            raise GpupercError(f"{path} stores half of a symmetric matrix: leave out --bipartite")
        functions = read_matrix_market(table, banner)
    elif len(table) and may_have_format and inputs in (None, "all") and _suffix(path) in _READER_OF_SUFFIX:
        functions = _READER_OF_SUFFIX[_suffix(path)](table)
    else:
        functions = read_table(with_hashtag_rows(table, options), options)
    is_konect_bipartite = re.match(r"% bip\b", banner) and options.inputs == 2 and not options.columns
    if options.bipartite or (is_konect_bipartite and options.layout != "adjacency"):
        functions = two_sided(functions)
    return workload_of(functions, path.name)


def read_table(table: FieldTable, options: ReadOptions) -> ListedFunctions:
    """The functions of a table that does not announce its format."""
    if not len(table):
        raise GpupercError(f"{table.path} lists no edges: it is empty, or all comments")
    if options.columns is None:
        # A spreadsheet's table may have empty columns before it and inside it.
        columns = range(min(table.usual_width, 2 * MAX_INPUTS))
        table = table.without_columns([column for column in columns if not table.column(column).any()])
    if options.layout in (None, "adjacency") and options.inputs in (2, None) and not options.columns:
        if graph := read_metis_graph(table):
            return graph
        _refuse_damaged_metis(table, options)
    if options.layout == "adjacency":
        return read_adjacency_lists(table, options)
    if options.layout == "columns":
        return read_columns(table, options)
    may_be_matrix = options.layout in ("matrix", "incidence") or not options.shape_given
    return (may_be_matrix and read_matrix(table, options)) or read_edge_list(table, options)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _format_of(text: list[str]) -> str | None:
    # DIMACS files may open with any number of comments, and GML may put its bracket on a line of its own.
    lines = [line[:1000].strip() for line in text[:1000] if not re.match(r"c(\s|$)", line[:2])][:30]
    top = re.sub(r"(?m)^graph\n\[", "graph [", "\n".join(lines))
    return next((name for name, start in _SIGNATURES.items() if re.search(f"(?im)^(?:{start})", top)), None)


def _read_format(path: Path, text: list[str], file_format: str, options: ReadOptions) -> ListedFunctions:
    if file_format in ("Graphviz", "XML or HTML", "JSON"):
        raise GpupercError(
            f"{path} is {file_format}, so save the graph as an edge list, or pass --layout edges if it is one"
        )
    if options.inputs not in (2, None) or options.bipartite:
        raise GpupercError(f"{path} is {file_format}, which says how to read it: leave out the flags")
    return read_dimacs(path, text) if file_format == "DIMACS" else read_with_networkx(path, text, file_format)


def _refuse_damaged_metis(table: FieldTable, options: ReadOptions) -> None:
    is_named = _suffix(table.path) in (".graph", ".metis") and options.layout is None
    has_sizes = 2 <= table.widths[0] <= 4 and all(field.isdecimal() and len(field) < 19 for field in table[0])
    if is_named and has_sizes and 1 < len(table) <= int(table[0][0]) + 1 and np.ptp(table.widths[1:]):
        raise table.error(
            0,
            "the lists below do not make the METIS graph that this declares: mend the file, "
            "or pass --layout adjacency if each row starts with its own vertex",
        )
