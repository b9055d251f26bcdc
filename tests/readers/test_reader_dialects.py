"""One graph, saved in every way that people save it, is one workload."""

import gzip
import io
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from gpuperc import GpupercError, Workload
from gpuperc.readers import open_workload, read_workload

EDGES = [(1, 2), (1, 30), (2, 30), (30, 400), (400, 7), (7, 2), (7, 100000), (9, 1)]
NAMES = {1: "Ada", 2: "Bo", 30: "Zoë", 400: "Dee", 7: "Eli", 100000: "Fay", 9: "O'Neil"}
NAMED = [(NAMES[u], NAMES[v]) for u, v in EDGES]


def rows(form, edges=EDGES):
    return "".join(form.format(u=u, v=v, i=i, w=i / 4 + 0.1) + "\n" for i, (u, v) in enumerate(edges))


@pytest.fixture
def read(tmp_path):
    def read(text, name="graph.txt", **flags):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_workload(tmp_path / name, **flags)

    return read


def pairs(workload):
    return [tuple(workload.labels[message] for message in function) for function in workload.functions]


# fmt: off
FORMS = [
    ("", "{u} {v}"), ("", "{u}\t{v}"), ("", "{u},{v}"), ("", "{u};{v}"), ("", "{u}|{v}|-1"),
    ("", "  {u}   {v}  "), ("", "{u} , {v}"), ("", '"{u}","{v}"'), ("", '"{u}" , "{v}"'), ("", '"{u}" "{v}"'),
    ("", "{u},{v},,"), ("", ",,{u},{v}"), ("", "{u},,{v}"), ("", "{u} {v} {w}"), ("", "{u} {v}\t{w}"),
    ("", "{u};{v};0,5"), ("", "{u}\t{v}\t0,5"), ("", "{u} {v} 0,5"), ("", "{u},{v},a;b"),
    ("", "{u} {v} 1 125000000{i}"), ("", "{u} {v} {{}}"), ("", "{u} {v} {{'weight': 1, 'kind': 'a b'}}"),
    ("", "{u},{v},{{'weight': 1, 'kind': 'a'}}"), ("", "{u} {v} # a remark, too"), ("", "{u} {v}\n"),
    ("", "{u},{v}\n,"), ("", '{u},{v},"two\nlines"'), ("", "{u},{v},friend"), ("", "{u} {v}\n# remark"),
    ("# Directed graph\n# FromNodeId\tToNodeId\n", "{u}\t{v}"), ("% sym unweighted\n% 8 7 7\n", "{u} {v} 1"),
    ("#source,target\n", "{u},{v}"), ("8\n", "{u} {v}"), ("Friendships\n\n", "{u},{v}"),
    ("source,target\n", "{u},{v}"), ("Source;Target;Weight\n", "{u};{v};{i},5"), ("u v\n", "{u} {v}"),
    ("node_1,node_2\n", "{u},{v}"), ("sep=;\nfrom;to\n", "{u};{v}"), ("who,whom,weight\n", "{u},{v},{w}"),
    ("Club, as of May,,\n,,\nsource,target,weight\n", "{u},{v},{w}"), (",a,b\n", "{i},{u},{v}"),
    (",0,1\n", "{i},{u},{v}"), ("id,source,target\n", "{i},{u},{v}"), ("weight,dst,src\n", "{w},{v},{u}"),
    ('"","from","to"\n', '"{i}","{u}","{v}"'), ("source,target,note\n", "{u},{v},"),
]
# fmt: on


@pytest.mark.parametrize("edges", [EDGES, NAMED], ids=["numbers", "names"])
@pytest.mark.parametrize(("top", "form"), FORMS)
def test_dialects_give_one_workload(read, top, form, edges):
    workload, _ = read(top + rows(form, edges))
    assert workload == Workload.of(edges)
    assert pairs(workload) == [(str(u), str(v)) for u, v in edges]


@pytest.mark.parametrize(
    "text",
    [
        rows("{u}.0,{v}.0"),
        rows("{u},{v}.0"),
        rows("{u:.18e} {v:.18e}"),
        rows("{u} {v}").replace("100000", "1e+05"),
        rows("{u:06} {v:06}"),
        "cats and dogs of 2024\n" + rows("{u} {v}"),
        "cat dog\n" + rows("{u} {v}"),
        "7 7 8\n" + rows("{u} {v}"),
        "7 8\n" + rows("{u} {v} {w}"),
        "a,b\n" + rows("{u},{v}", EDGES[:4]) + "\ufeffa,b\n" + rows("{u},{v}", EDGES[4:]),
        rows("{u} {v}", EDGES[:4]) + rows("{u} {v} {w}", EDGES[4:]),
    ],
)
def test_numbers_in_other_spellings(read, text):
    assert read(text)[0] == Workload.of(EDGES)


@pytest.mark.parametrize(
    "form", ["{u} Lee,{v} Lee", "{u} Lee\t{v} Lee", "Lee, {u};Lee, {v}", '"Lee, {u}" "Lee, {v}"']
)
def test_names_with_spaces_and_commas(read, form):
    assert read(rows(form, NAMED))[0] == Workload.of(NAMED)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bom_line_endings_and_gzip(read, ending, pack):
    text = ("\ufeffsource,target\n" + rows("{u},{v}", NAMED)).rstrip().replace("\n", ending)
    assert read(pack(text.encode()))[0] == Workload.of(NAMED)


@pytest.mark.parametrize(
    "text", ["a b\nc d\ne f", "u1 u2\nu3 u4", "node1 node2\nnode2 node3", "Ada Bo", "0 1"]
)
def test_first_row_is_kept_when_it_is_an_edge(read, text):
    assert pairs(read(text)[0]) == [tuple(line.split()) for line in text.splitlines()]


@pytest.mark.parametrize("text", ["1 2 5\n2 3 7\n3 1 2", "0 1 1\n0 2 1\n0 3 1", "1 2 3\n2 3 1\n3 4 2\n4 5 9"])
def test_small_weighted_graphs_need_no_flag(read, text):
    assert pairs(read(text)[0]) == [tuple(line.split()[:2]) for line in text.splitlines()]


def test_summary_says_what_was_read_and_dropped(read):
    workload, summary = read("0\n# c\n5 3 .5\n3 5 .5\n4 4 .5\n5 3 .5\n3 9 .5\n")
    assert pairs(workload) == [("5", "3"), ("3", "9")]
    assert summary == (
        "graph.txt: read 2 functions on 3 messages (largest degree 2) from 5 rows separated by spaces; "
        "dropped 1 loop and 2 repeats; skipped line 1 ('0'); skipped 1 comment line; used only columns 1, 2"
    )


@pytest.mark.parametrize(
    ("text", "m", "note"),
    [
        ("007 1\n7 1\n", 3, "'007' and '7'"),
        ("Ada Bo\nada Bo\n", 3, "'Ada' and 'ada'"),
        ("# Nodes: 9 Edges: 20\n1 2\n2 3\n", 3, "may be cut short"),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", 4, "bipartite"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 3\n1 1\n1 2\n2 1\n", 4, "bipartite"),
    ],
)
def test_summary_warns(read, text, m, note):
    workload, summary = read(text)
    assert workload.m == m
    assert note in summary


def test_one_name_in_two_encodings_and_ids_past_64_bits(read):
    assert read("Zo\u00eb,Bo\nZoe\u0308,Ada\n")[0].m == 3
    assert pairs(read(f"{2**70} {2**70 + 1}\n")[0]) == [(str(2**70), str(2**70 + 1))]


def test_functions_of_other_lengths(read):
    text = "x,y,z\n1,2,3\n3,2,1\n2,3,4\n5,5,6\n"
    workload, summary = read(text, inputs=3)
    assert workload == Workload.of([[1, 2, 3], [2, 3, 4], [5, 6]])
    assert "1 repeat" in summary and "1 row that named it twice" in summary
    assert read("4\n1 2 3\n2 4\n4 2\n7 7\n", inputs="all")[0] == Workload.of([[4], [1, 2, 3], [2, 4]])
    assert read("a\nb\na\n", inputs="1")[0] == Workload.of([["a"], ["b"]])


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.les_miserables_graph(), nx.grid_2d_graph(3, 3)])
@pytest.mark.parametrize("data", [True, False])
def test_networkx_edge_lists(read, graph, data):
    assert read("\n".join(nx.generate_edgelist(graph, data=data)))[0] == Workload.of(graph)


def edge_set(workload, shift=0):
    return {frozenset(int(label) - shift for label in pair) for pair in pairs(workload)}


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.cycle_graph(7), nx.petersen_graph()])
def test_formats_that_are_not_edge_lists(read, graph):
    expected, order = set(map(frozenset, graph.edges)), sorted(graph)
    matrix = nx.to_numpy_array(graph, order, weight=None)
    for symmetry in ("general", "symmetric"):
        market = io.BytesIO()
        scipy.io.mmwrite(market, scipy.sparse.coo_array(matrix), symmetry=symmetry)
        assert edge_set(read(market.getvalue())[0], shift=1) == expected
    lists = "".join(" ".join(str(v + 1) for v in graph[u]) + "\n" for u in order)
    assert edge_set(read(f"% METIS\n{len(graph) + 1} {len(expected)}\n\n" + shifted(lists))[0], 2) == expected
    assert edge_set(read("\n".join(" ".join(map(str, row)) for row in matrix))[0]) == expected
    labelled = [["", *order], *([u, *row] for u, row in zip(order, 2.5 * matrix, strict=True))]
    assert edge_set(read("\n".join(",".join(map(str, row)) for row in labelled))[0]) == expected
    for head, between in ((" ", " "), (": ", " "), ("\t", ","), (": ", ", ")):
        text = "".join(f"{u}{head}{between.join(map(str, graph[u]))}\n" for u in order)
        assert edge_set(read(text, layout="adjacency")[0]) == expected
        with pytest.raises(GpupercError, match=r"--layout adjacency|--header"):
            read(text)


def shifted(lists):
    return "".join(" ".join(str(int(v) + 1) for v in line.split()) + "\n" for line in lists.splitlines())


def test_metis_with_weights(read):
    assert pairs(read("3 2 011\n5 2 9\n6 1 9 3 8\n7 2 8\n")[0]) == [("1", "2"), ("2", "3")]


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=15), st.sampled_from(FORMS))
def test_any_small_graph_is_read_rightly_or_refused(tmp_path_factory, edges, dialect):
    path = Path(tmp_path_factory.getbasetemp(), "any.txt")
    path.write_text(dialect[0] + rows(dialect[1], edges))
    try:
        workload, _ = read_workload(path)
    except GpupercError:
        return
    first = {frozenset(edge): edge for edge in reversed(edges) if edge[0] != edge[1]}
    assert workload == Workload.of(sorted(first.values(), key=edges.index))


def test_open_workload_takes_names_graphs_and_arrays():
    assert open_workload("disjoint", K="5", inputs="3")[0] == Workload.built_in("disjoint", 5, 3)
    assert open_workload(np.array(EDGES)) == (Workload.of(EDGES), None)
    assert open_workload(nx.path_graph(4))[0].K == 3


@pytest.mark.parametrize(
    ("text", "flags", "K"),
    [
        ("alice bob\ncarol dave\n", {}, 2),
        ("Alice,Bob\nCarol,Dave\nDave,Erin\nFay,Gus\n", {}, 4),
        ("ada@x.org,bo@x.org\ncy@y.org,dee@y.org\n", {}, 2),
        ("alice,bob,carol\ndave\nerin,frank\n", {"inputs": "all"}, 3),
        ("".join(f"a{'h' * k} o{'h' * k}\n" for k in range(1, 41)), {}, 40),
        ("0,1\n0,2\n1,2\n", {}, 3),
    ],
    ids=range(6),
)
def test_a_first_row_like_the_others_is_read_and_pointed_out(read, text, flags, K):
    workload, summary = read(text, **flags)
    assert workload.K == K and "took line 1 (" in summary and "--header 1" in summary
    assert "--header" not in read(text, header=0, **flags)[1]
