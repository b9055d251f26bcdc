"""Formats that say how they are to be read, and DataFrames."""

import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from reading import named_functions

from gpuperc import GpupercError, Workload, read_workload
from gpuperc.readers import open_workload

WRITERS = [nx.write_gml, nx.write_graphml, nx.write_gexf, nx.write_pajek]
EDGES = [("Ada", "Bo"), ("Bo", "NA"), ("#gpu", "Ada")]


@pytest.fixture
def read(tmp_path):
    def read(text, name="graph.txt", **flags):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
        return named_functions(read_workload(tmp_path / name, **flags)[0])

    return read


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("graph", [nx.Graph(nx.karate_club_graph().edges), nx.davis_southern_women_graph()])
def test_a_networkx_format_gives_the_workload_of_its_graph(tmp_path, write, graph):
    graph = nx.Graph(graph.edges)
    write(graph, tmp_path / "graph")
    workload, _ = read_workload(tmp_path / "graph")
    assert workload == Workload.of(graph)
    assert workload.labels == Workload.of(graph).labels


@pytest.mark.parametrize("write", WRITERS[:3])
def test_a_truncated_networkx_format_is_refused(tmp_path, write):
    write(nx.path_graph(9), tmp_path / "graph")
    (tmp_path / "graph").write_bytes((tmp_path / "graph").read_bytes()[:-40])
    with pytest.raises(GpupercError, match=r"is not a (GML|GraphML|GEXF) file"):
        read_workload(tmp_path / "graph")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.gml",
            'Creator "me"\ngraph\n[\nnode [ id 1 ] node [ id 2 ] node [ id 3 ]\n'
            "edge [ source 1 target 2 ] edge [ source 1 target 2 ] edge [ source 1 target 3 ]\n]\n",
        ),
        ("a.net", "*Vertices 3\n*Edges\n1 2\n1 3\n"),
        ("a.net", "% made in May\n*Vertices 3\n*Arcslist\n1 2 3\n"),
        ("a.net", '*Vertices 3\n1 "x"\n2 "x"\n3 "y"\n*Arcs :1 "likes"\n1 2 0.5\n*Edges\n1 3\n'),
        ("a.net", "*Vertices 3\n*Matrix\n0 1 1\n0 0 0\n0 0 0\n"),
        ("a.col", "c remark\n" * 50 + "p edge 3 2\ne 1 2\ne 1 3\n"),
        ("a.gr", "p sp 3 4\na 1 2 7\na 2 1 7\nc remark\na 1 3 9\na 3 1 9\n"),
        ("a.max", "p max 3 2\nn 1 s\nn 3 t\na 1 2 7\na 1 3 9\n"),
        ("a.hgr", "% remark\n2 3 1\n9 1 2\n8 1 3\n"),
        ("a.hgr.gz", "2 3 11\n9 1 2\n8 1 3\n5\n5\n5\n"),
        ("a.mesh", "2 1\n9 1 2\n8 1 3\n"),
    ],
)
def test_the_variants_of_each_format(read, name, text):
    assert read(text, name) == [["1", "2"], ["1", "3"]]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.col", "p edge 3 3\ne 1 2\ne 1 3\n", "3 edges are declared, but 2 follow"),
        ("a.col", "p edge 3 2\ne 1 2\ne 1 4\n", "line 3 .* not an edge"),
        ("a.hgr", "3 3\n1 2\n1 3\n", "3 lines are declared, but 2 follow"),
        ("a.hgr", "2 3\n1 2\n1 4\n", "line 3 .* vertex"),
        ("a.hgr", "1 9\n1 2 3 4 5 6 7 8 9\n", "line 2 .* 1 to 8 inputs"),
        ("a.mesh", "3\n1 2 3\n2 3 4\n", "3 elements are declared"),
        ("a.mesh", "MeshVersionFormatted 1\nDimension 2\n", "must first give"),
        ("a.net", "*Vertices 3\n*Edges\n1 2\n3\n", "'3' is not an edge"),
    ],
)
def test_a_damaged_format_is_refused(read, name, text, cause):
    with pytest.raises(GpupercError, match=cause):
        read(text, name)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(EDGES),
        pd.DataFrame([*EDGES, ("Bo", "Ada"), ("Bo", "Bo")], columns=["cat", "dog"]),
        pd.DataFrame(EDGES, columns=["source", "target"], index=[7, 3, 5]).assign(weight=[1, 2, 3]),
        pd.DataFrame(EDGES, columns=["source", "target"])[["target", "source"]],
    ],
)
def test_a_dataframe_is_read_as_its_file_would_be(frame):
    for workload in (Workload.of(frame), open_workload(frame)[0]):
        assert named_functions(workload) == list(map(list, EDGES))


def test_a_dataframe_of_more_than_pairs():
    frame = pd.DataFrame({"input1": [1, 2], "input2": [2, 3], "input3": [np.nan, 4]})
    assert Workload.of(frame) == open_workload(frame)[0] == Workload.of([[1, 2], [2, 3, 4]])
    frame = pd.DataFrame([[1, 2, 3], [1, 3, 4], [2, 4, 5]], columns=["a", "b", "c"])
    for read in (Workload.of, open_workload):
        with pytest.raises(GpupercError, match="ids"):
            read(frame)
    assert open_workload(frame, inputs=3)[0] == Workload.of(frame.to_numpy())
    assert open_workload(frame, columns="1,3")[0] == Workload.of([[1, 3], [1, 4], [2, 5]])
    assert open_workload(frame, columns="1,2", bipartite=True)[0].m == 5


def test_a_dataframe_may_be_an_adjacency_matrix():
    graph = nx.les_miserables_graph()
    workload, _ = open_workload(nx.to_pandas_adjacency(graph))
    assert set(map(frozenset, named_functions(workload))) == set(map(frozenset, graph.edges))


def test_a_dataframe_with_a_gap_is_refused():
    for read in (Workload.of, open_workload):
        with pytest.raises(GpupercError, match="id"):
            read(pd.DataFrame({"a": [1, 2], "b": [2, np.nan]}))
