"""What is ambiguous or damaged is refused with its line, its cause and the flag that settles it."""

import gzip
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpuperc import GpupercError
from gpuperc.readers import open_workload, read_workload, text

MARKET = "%%MatrixMarket matrix coordinate pattern general\n"


def saved(folder, content, name="graph.txt"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize(
    ("content", "line", "flag", "K"),
    [
        ("cat,dog\nAda,Bo\nBo,Cy\n", 1, "--header 1", 2),
        ("cat,dog\nAda,Bo\nBo,Cy\n", 1, "--header 0", 3),
        ("# c\nx y\na b\nb c\n", 2, "--header 1", 2),
        ("Employee,Manager\nAda,Bo\nCy,Dee\n", 1, "--header 1", 2),
        ("quelle,ziel\nada,bo\nbo,cy\n", 1, "--header 1", 2),
        ("caller,callee\nada,bo\ncy,dee\n", 1, "--header 1", 2),
        ("Social Network\nAda Bo\nCy Dee\n", 1, "--header 1", 2),
        ("Les Miserables\nValjean Javert\nJavert Fantine\n", 1, "--header 1", 2),
        ("Florentine Families\n\nMedici Pazzi\nBardi Strozzi\n", 1, "--header 1", 2),
        ("Ada network\nAda Bo\nBo Cy\n", 1, "--header 1", 2),
        ("quelle,ziel\n" + "".join(f"ada,b{'o' * k}\n" for k in range(1, 13)), 1, "--header 1", 12),
        ("ada,bo #met in May\nbo,cy\ncy,ada\n", 1, "--layout edges", 3),
        ("n1 n2\nn3 n4\n", 1, "--header 0", 2),
        ("0,1\nAda,Bo\nBo,Cy\n", 1, "--header 1", 2),
        ("0,1\n50,60\n60,70\n", 1, "--header 1", 2),
        ("Ada: Bo, Cy\nBo: Ada, Cy\nCy: Ada, Bo\n", 1, "--layout adjacency", 3),
        ("source,target\nsource,Bo\nBo,Cy\n", 1, "--header 0", 3),
        ("Nodes 3\nEdges 2\n1 2\n2 3\n", 1, "--header 2", 2),
        ("5 3\n1 2\n2 3\n1 3\n", 1, "--header 1", 3),
        ("4 3\n3 2\n2 1\n1 0\n", 1, "--header 0", 4),
        ("4 9\n1 2\n2 3\n3 4\n", 1, "--header 0", 4),
        ("4 3 0\n1 2\n2 3\n3 4\n", 1, "--header 1", 3),
        ("1 2 3\n2 3\n3 4\n4\n", 1, "--layout adjacency", 4),
        ("1 2 3\n2 3\n3 4\n", 1, "--inputs all", 3),
        ("1 2\n2 3\n3\n", 3, "--layout adjacency", 2),
        ("1 2 3\n2 1 3\n3 1 2\n", 1, "--layout adjacency", 3),
        ("a b c\nb c d\nc d e\nd e f\n", 1, "--inputs 3", 4),
        ("a\tb,c\nb\tc\nc\ta\n", 1, "--layout adjacency", 3),
        ("0,5,6\n1,6,2\n2,5,2\n3,2,1\n", 1, "--columns 2,3", 4),
        (",0,Ada,Bo\n,1,Bo,Cy\n", 1, "--columns 3,4", 2),
        ("id,x,y\n5,5,6\n1,6,2\n9,5,2\n2,1,5\n", 2, "--columns 2,3", 4),
        ("900 1 2\n900 2 3\n920 1 3\n940 3 4\n", 1, "--columns 2,3", 4),
        ("Ada knows Bo\nBo knows Cy\nAda knows Cy\n", 1, "--columns 1,3", 3),
        ("1 -> 2\n2 -> 3\n1 -> 3\n", 1, "--columns 1,3", 3),
        ("0 2.5 0\n2.5 0 1\n0 1 0\n", 1, "--layout matrix", 2),
        ("1.5 2\n2 3\n", 1, "--layout edges", 2),
        ("1.23457E+11,2\n2,3\n", 1, "--layout edges", 2),
        ("1,2\n2,3\n3,4\nSum,9\n", 4, "--layout edges", 4),
        ("Ada,Bo\nBo,Cy\nSum,2\n", 3, "--layout edges", 3),
        ("DE,FR\nFR,NA\n", 2, "--layout edges", 2),
        ("Ada,#gpu\n#gpu,Bo\nAda,Bo\n", 2, "--layout edges", 2),
        ("1,2\n#N/A,3\n2,3\n", 2, "--layout edges", 2),
    ],
)
def test_the_flag_that_is_named_settles_it(tmp_path, content, line, flag, K):
    path = saved(tmp_path, content)
    with pytest.raises(GpupercError) as refusal:
        read_workload(path)
    assert f"line {line} (" in str(refusal.value)
    assert flag in str(refusal.value)
    name, value = flag[2:].split()
    assert read_workload(path, **{name: value})[0].K == K


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no edges"),
        ("# only this\n", "no edges"),
        ("1 1\n", "no edges but loops"),
        ("source,target\n", "no rows below its header"),
        ("1,2\n,3\n", "line 2 .* column 1 has no id"),
        ('1,2,"open\n2,3\n', "line 1 .* quote"),
        ("(1, 2)\n(1, 3)\n", "brackets"),
        ("Ann Lee - Bo Ray\nAnn Lee - Di Fox\n", "names with spaces"),
        ("New York Boston\nNew York Salem\nBoston Salem\n", "needs quotes"),
        ("\n".join(nx.generate_edgelist(nx.davis_southern_women_graph())), "names with spaces"),
        ("\n".join(nx.generate_multiline_adjlist(nx.path_graph(4))), "no whole number"),
        ("[[1, 2], [2, 3]]", "JSON"),
        ("digraph G {\n1 -> 2\n}", "Graphviz"),
        ("3\n0 1 0\n1 0 1\n0 1 0\n", "--layout matrix"),
        (MARKET + "3 3 3\n1 2\n2 3\n", "3 entries are declared, but 2 follow"),
        (MARKET + "3 3 2\n1 2\n2\n", "line 4 .* not an entry"),
        (MARKET + "3 3 2\n1 2\n2 4\n", "line 4 .* not an entry"),
        (MARKET + "1 2\n2 3\n", "must first give"),
        ("%%MatrixMarket matrix array real general\n1 1\n1.0\n", "coordinate format"),
        ("1 2\n".encode("utf-16"), "UTF-16"),
        ("a b\nZoë a\n".encode("latin-1"), "line 2: this is not UTF-8"),
        (b"\x89HDF\r\n\x1a\n\0\0", "binary"),
        (gzip.compress(b"1 2\n" * 99, mtime=0)[:-9], "truncated gzip"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_damage_is_named(tmp_path, content, cause):
    with pytest.raises(GpupercError, match=cause):
        read_workload(saved(tmp_path, content))


def test_truncated_metis_is_not_read_as_anything_else(tmp_path):
    with pytest.raises(GpupercError, match="METIS"):
        read_workload(saved(tmp_path, "4 4\n2 3\n1 3\n1 2 4\n", "cut.graph"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 399), ("MAX_LINES", 99), ("MAX_LINE_LENGTH", 2)])
def test_limits_hold_after_unpacking(tmp_path, monkeypatch, pack, limit, value):
    path = saved(tmp_path, pack(b"1 2\n" * 100))
    monkeypatch.setattr(text, limit, value + 1)
    assert read_workload(path)[0].K == 1
    monkeypatch.setattr(text, limit, value)
    with pytest.raises(GpupercError, match="limit"):
        read_workload(path)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"inputs": 9}, "inputs must be from 1 to 8"),
        ({"inputs": "some"}, "inputs must be a whole number"),
        ({"inputs": "all"}, "line 2 .* at most 8 inputs"),
        ({"inputs": 3}, "no id"),
        ({"header": 5}, "no rows below"),
        ({"columns": "1,1"}, "different numbers"),
        ({"columns": "0,1"}, "column must be from 1"),
        ({"columns": [1, 2], "inputs": 3}, "names 2 columns"),
        ({"layout": "table"}, "unknown layout"),
        ({"layout": "matrix"}, "must be square"),
        ({"layout": "adjacency", "inputs": 3}, "gives pairs"),
        ({"K": 5}, "-K does not apply"),
    ],
)
def test_bad_flags(tmp_path, flags, cause):
    with pytest.raises(GpupercError, match=cause):
        open_workload(saved(tmp_path, "1 2 3\n1 2 3 4 5 6 7 8 9\n4 5\n"), **flags)


def test_bad_sources(tmp_path):
    for source, flags, cause in [
        ("cycel", {}, "neither a file nor a built-in"),
        (tmp_path, {}, "cannot read"),
        (Path("cycle"), {}, "cannot read cycle: No such file"),
        ("cycle", {}, "give -K"),
        ("cycle", {"K": 5, "header": 1}, "--header does not apply"),
    ]:
        with pytest.raises(GpupercError, match=cause):
            open_workload(source, **flags)


PIECES = [*"0123ab,,;\t  \n\n\n\"'#%:()[]", "source", "target", "1.0", "0.5", "{}", "9" * 30, "\xa0", MARKET]
FLAGS = [{}, {}, {"inputs": "all"}, {"inputs": 1}, {"header": 1}, {"columns": "2,3"}]
FLAGS += [{"layout": layout} for layout in ("edges", "adjacency", "matrix")]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(FLAGS))
def test_no_text_gives_a_traceback(tmp_path_factory, pieces, flags):
    try:
        line = read_workload(saved(tmp_path_factory.getbasetemp(), "".join(pieces)), **flags)[1]
    except GpupercError as error:
        line = str(error)
    assert "graph.txt" in line and "\n" not in line
