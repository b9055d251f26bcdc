"""GML, GraphML, GEXF and Pajek, which NetworkX parses."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import GpupercError
from ...terminal import counted
from .functions import ListedFunctions


def read_with_networkx(path: Path, text: list[str], file_format: str) -> ListedFunctions:
    """The edges in NetworkX's order, so that a file and its graph are the same workload."""
    try:
        graph = _PARSERS[file_format]("\n".join(text).strip())
    except Exception as error:  # NetworkX lets errors of every type escape from a damaged file
        reason = " ".join(str(error).split())[:200] or "it ends too early"
        raise GpupercError(f"{path} is not a {file_format} file that can be read: {reason}") from None
    code_of = {vertex: code for code, vertex in enumerate(graph, 1)}
    ids = np.array([(code_of[u], code_of[v]) for u, v in graph.edges()], np.int32).reshape(-1, 2)
    # GML numbers its vertices, and may also give them names.
    names = [str(label) for _, label in graph.nodes(data="label", default="")]
    if file_format != "GML" or len(set(names) - {""}) < len(names):
        names = list(map(str, graph))
    return ListedFunctions(counted(len(ids), f"{file_format} edge"), ids, ["", *names])


def _parse_gml(text: str) -> Any:
    import networkx

    # NetworkX refuses a repeated edge unless the file declares a multigraph.
    text = re.sub(r"(?m)^\s*multigraph [01]\s*$", "", text)
    return networkx.parse_gml(
        re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1), label=None
    )


def _parse_graphml(text: str) -> Any:
    import networkx

    graph = networkx.parse_graphml(text, force_multigraph=True)
    if len(re.findall(r"<graph[\s>]", text)) > 1 and graph.number_of_edges() < len(
        re.findall(r"<edge\s", text)
    ):
        raise ValueError("it holds several graphs")
    return graph


def _parse_gexf(text: str) -> Any:
    import networkx

    return networkx.read_gexf(io.StringIO(text))


def _parse_pajek(text: str) -> Any:
    """NetworkX needs a named line for every vertex, and would take a list of neighbours for one edge."""
    import networkx

    declared = 0
    vertices: list[str] = []
    edges: list[str] = []
    for section in re.split(r"(?m)^\s*\*", re.sub(r"(?m)^\s*%.*", "", text))[1:]:
        title, *lines = [line.strip() for line in section.split("\n") if line.strip()]
        kind, *sizes = title.lower().split()
        if kind == "vertices" and not declared:
            declared = int(sizes[0])
            vertices = lines
        elif kind in ("edges", "arcs"):
            edges += [f"*{kind}", *lines] if lines else []
        elif kind in ("edgeslist", "arcslist"):
            edges.append(f"*{kind.removesuffix('list')}")
            edges += [f"{u} {v}" for u, *neighbours in map(str.split, lines) for v in neighbours]
        elif kind == "matrix" and len(lines) == declared:
            edges.append("*arcs")
            for u, line in enumerate(lines, 1):
                edges += [f"{u} {v}" for v, cell in enumerate(line.split(), 1) if float(cell)]
        elif kind not in ("network", "partition", "vector", "vertices"):
            raise ValueError(f"its section *{title} is incomplete or unknown")
    for line in edges:
        if not re.match(r"\*|[0-9]+\s+[0-9]+(\s|$)", line):
            raise ValueError(f"{line!r} is not an edge")
    names = {match[1] for line in vertices if (match := re.match(r'[0-9]+\s+("[^"]+"|\S+)', line))}
    if not len(names) == len(vertices) == declared:
        vertices = []  # the numbers then serve as names
    return networkx.parse_pajek([f"*vertices {len(vertices)}", *vertices, *edges])


_PARSERS = {"GML": _parse_gml, "GraphML": _parse_graphml, "GEXF": _parse_gexf, "Pajek": _parse_pajek}
