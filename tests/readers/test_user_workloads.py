"""A user's graph, from a file or from Python, through a run and back out of its result file."""

import gzip

import networkx as nx
import numpy as np
import pytest
from reading import named_functions

from gpuperc import GpupercError, Workload, load, read_workload, run
from gpuperc.cli import execute

SETTINGS = {"n": 170, "p": 0.2, "trials": 300}


def test_a_file_a_graph_an_array_and_a_list_draw_the_same_trials(tmp_path):
    graph = nx.karate_club_graph()
    nx.write_weighted_edgelist(graph, tmp_path / "karate.txt.gz")
    edges = list(graph.edges)
    sources = [tmp_path / "karate.txt.gz", graph, edges, np.array(edges), np.array(edges, float)]
    first, *others = (run(workload=source, **SETTINGS).points[0] for source in sources)
    assert 0 < first.histograms["uncovered"].count(0) < 300
    for other in others:
        assert other.point == first.point
        assert other.histograms == first.histograms


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_graphs_lose_their_loops_repeats_and_unused_vertices(kind):
    graph = kind([("a", "b"), ("b", "a"), ("a", "b"), ("c", "c"), ("b", "d")])
    graph.add_node("e")
    workload = Workload.of(graph)
    assert (named_functions(workload), workload.m) == ([["a", "b"], ["b", "d"]], 3)


@pytest.mark.parametrize("source", [nx.empty_graph(3), np.zeros((0, 2), int), np.eye(4, dtype=int), [1, 2]])
def test_what_is_no_list_of_functions_is_refused(source):
    with pytest.raises(GpupercError):
        run(workload=source, **SETTINGS)


def test_the_result_file_holds_the_workload(tmp_path, capsys):
    source, output = tmp_path / "teams.csv.gz", tmp_path / "out.h5"
    source.write_bytes(gzip.compress('Zoë,"Lee, Bo",Ada\nAda,Zoë\nZoë,Ada\n李\n'.encode()))
    flags = ["--workload", source, "--inputs", "all", "-n", 8, "-p", 0.5, "--trials", 50]
    assert execute(["run", "-o", output, *flags]) == 0
    assert "dropped 0 loops and 1 repeat" in "".join(capsys.readouterr())
    read = read_workload(source, inputs="all")[0]
    source.unlink()
    stored = load(output).points[0].point.workload
    assert stored == read
    assert named_functions(stored) == [["Zoë", "Lee, Bo", "Ada"], ["Ada", "Zoë"], ["李"]]
