"""Every cell is accounted for: what the file explains is read, and anything else is asked about."""

import itertools
import random

import pytest
from reading import INPUTS, flag_for, named_functions

from gpuperc import GpupercError, Workload, read_workload


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="graph.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return saved


def spelled(functions):
    """Functions written as "a b, b c"."""
    return [function.split() for function in functions.split(",")]


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "flags", "m", "K"),
    [
        ("three-inputs-header.csv", {}, 6, 6),
        ("function-name-column.csv", {}, 4, 3),
        ("function-name-column.csv", {"inputs": "all"}, 4, 3),
        ("triangles.mesh", {}, 5, 4),
        ("triangles.mesh", {"inputs": "all"}, 5, 4),
        ("triangles.mesh", {"inputs": 3}, 5, 4),
        ("hmetis.hgr", {}, 6, 3),
        ("hmetis.hgr", {"inputs": "all"}, 6, 3),
        ("hashtags.csv", {}, 3, 3),
        ("hashtags-mixed.csv", {}, 6, 4),
        ("join.csv", {"bipartite": True}, 5, 5),
        ("r-quoted-NA.csv", {}, 4, 4),
        ("title-of-two-numbers.csv", {}, 5, 4),
        *(
            (name, flags, 4, 3)
            for name in ("r-matrix-V-names.csv", "matrix-blank-cells.csv", "matrix-NA-diagonal.csv")
            for flags in ({}, {"layout": "matrix"})
        ),
        ("size-line-sparse-ids.txt", {}, 4, 4),
        ("empty-last-cell.tsv", {}, 3, 3),
        ("r-write-table.txt", {}, 4, 4),
        ("windows-1252.csv", {"encoding": "cp1252"}, 3, 2),
        ("incidence-named-corner.csv", {"layout": "incidence"}, 7, 8),
        ("incidence-named-corner.csv", {"layout": "matrix", "bipartite": True}, 7, 8),
        ("edge-index-two-rows.txt", {"layout": "columns"}, 10, 10),
    ],
)
def test_files_in_the_shapes_of_public_ones(name, flags, m, K):
    workload, _ = read_workload(INPUTS / name, **flags)
    assert (workload.m, workload.K) == (m, K)


@pytest.mark.parametrize(
    ("text", "flags", "functions"),
    [
        ("input1,input2,input3\n1,2,\n2,3,9\n", {}, "1 2, 2 3 9"),
        ("input1,input2,input3\n,2,3\n2,3,4\n", {}, "2 3, 2 3 4"),
        ("input1,input2,input3\n1,2,NA\n2,3,4\n", {"layout": "edges"}, "1 2 NA, 2 3 4"),
        ("id,input1,input2\n0,5,6\n1,5,7\n2,0,1\n", {}, "5 6, 5 7, 0 1"),
        ("node1,node2,weight\n1,2,3\n2,3,4\n", {}, "1 2, 2 3"),
        ("V1,V2,V3\n1,2,0.5\n2,3,0.7\n", {}, "1 2, 2 3"),
        ("# from to weight\n1 2 3\n1 3 4\n2 4 5\n", {}, "1 2, 1 3, 2 4"),
        ("% sym positive\n1 2 3\n1 3 4\n2 4 5\n", {}, "1 2, 1 3, 2 4"),
        ('"from" "to"\n"7" 1 2\n"3" 2 5\n', {}, "1 2, 2 5"),
        ('"from" "to" "w"\n"1" "a" "b" 0.5\n"2" "b" "c" 2\n', {}, "a b, b c"),
        ("source target\n1 2 0.5\n2 3 0.5\n", {}, "1 2, 2 3"),
        ("gene_a,gene_b\nTP53,MDM2\nMDM2,CDK4\nCDK4,RB1\n", {}, "TP53 MDM2, MDM2 CDK4, CDK4 RB1"),
        ("a,b\nA,B\nB,C\nC,D\n", {}, "A B, B C, C D"),
        ("4 3\n1 2\n1 3\n1 4\n", {}, "1 2, 1 3, 1 4"),
        ("3\n1 2 3\n2 3 4\n3 4 5\n", {"inputs": "all"}, "1 2 3, 2 3 4, 3 4 5"),
        ("3 6\n1 2\n2 3 4 5\n4 5 6\n", {"inputs": "all"}, "1 2, 2 3 4 5, 4 5 6"),
        ("source,target\nann,bo\n#bo,cy\nbo,di\n", {}, "ann bo, bo di"),
        ("source,target\n1,2\n#checked, twice\n2,3\n", {}, "1 2, 2 3"),
        ("tag1,tag2\n#red,#blue\n#blue,#green\n#green,#red\n", {}, "#red #blue, #blue #green, #green #red"),
        ("```csv\nsource,target\nann,bo\n```\n", {}, "ann bo"),
        (",A,B,C\nA,FALSE,TRUE,TRUE\nB,TRUE,FALSE,FALSE\nC,TRUE,FALSE,FALSE\n", {}, "A B, A C"),
        (",C,A,B\nA,1,0,1\nB,0,1,0\nC,0,1,0\n", {}, "A C, A B"),
        ("Friends\nid\t7\t8\t9\n7\t\t1\t1\n8\t1\t\t\n9\t1\t\t\n", {}, "7 8, 7 9"),
        ('"7" "8" "9"\n"7" 0 2 1\n"8" 2 0 0\n"9" 1 0 0\n', {}, "7 8, 7 9"),
        (",1,1\n1,,\n1,,\n", {"layout": "matrix"}, "0 1, 0 2"),
        (",0,1,2\n0,5,5,6\n1,6,7,8\n", {"layout": "columns"}, "5 6, 5 7, 6 8"),
        ("src,5,5,6\ndst,6,7,8\n", {"layout": "columns"}, "5 6, 5 7, 6 8"),
    ],
)
def test_what_the_file_explains_needs_no_question(saved, text, flags, functions):
    assert named_functions(read_workload(saved(text), **flags)[0]) == spelled(functions)


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        (
            "1 2 3\n1 3 4\n2 4 5\n",
            {
                "a row is one function": "1 2 3, 1 3 4, 2 4 5",
                "a row is a vertex and its neighbours": "1 2, 1 3, 1 4, 2 4, 2 5",
                "the first two columns": "1 2, 1 3, 2 4",
            },
        ),
        ("3\n1 2 3\n1 3 4\n2 4 5\n", {"a row is one function": "1 2 3, 1 3 4, 2 4 5"}),
        ("x,y,z\n1,2,3\n1,3,4\n2,4,5\n", {"a row is one function": "1 2 3, 1 3 4, 2 4 5"}),
        (
            ",x,y,z\n0,1,2,3\n1,1,3,4\n",
            {"a row is one function": "1 2 3, 1 3 4", "the first two": "1 2, 1 3"},
        ),
        ("0 0 1 2 3\n1 2 2 3 4\n", {"a column is one function": "0 1, 0 2, 1 2, 2 3, 3 4"}),
        ("f1,A,X\nf2,B,A\nf3,C,X\n", {"those hold the ids": "A X, B A, C X"}),
        ("task,left,right\nt1,A,X\nt2,B,X\nt3,C,Y\n", {"those hold the ids": "A X, B X, C Y"}),
        ("who,E1,E2\nAnn,1,1\nBo,0,1\nCy,1,0\n", {"each 1 joins": "Ann E1, Ann E2, Bo E2, Cy E1"}),
        (",E1,E2\n1,1,1\n2,0,1\n3,1,0\n", {"each 1 joins": "1 E1, 1 E2, 2 E2, 3 E1"}),
        (
            "who,art,law\nAnn,3,2\nBo,2,3\nCy,0,3\n",
            {"each cell but 0": "Ann art, Ann law, Bo art, Bo law, Cy law"},
        ),
        ("3\n0 1 0\n1 0 1\n0 1 0\n", {"it is an adjacency matrix": "0 1, 1 2"}),
        ("ann,bo\nbo,ann\n#red,#blue\n", {"read such lines": "ann bo, #red #blue", "skip them": "ann bo"}),
        ("source,target\nann,bo\n#red,cy\n", {"read such lines": "ann bo, #red cy", "skip them": "ann bo"}),
        ("#red #blue\n#blue #green\n", {"read such lines": "#red #blue, #blue #green"}),
    ],
)
def test_each_flag_on_offer_gives_the_reading_that_it_names(saved, text, answers):
    with pytest.raises(GpupercError) as refusal:
        read_workload(saved(text))
    for reading, functions in answers.items():
        workload, _ = read_workload(saved(text), **flag_for(reading, refusal.value))
        assert named_functions(workload) == spelled(functions)


@pytest.mark.parametrize("end", ["\nTotal,2,2,1,1\n", ",checked\n"])
def test_a_matrix_with_more_in_it_is_not_read_as_edges(saved, end):
    with pytest.raises(GpupercError, match="matrix"):
        read_workload(saved(",A,B,C,D\nA,0,1,0,1\nB,1,0,1,0\nC,0,1,0,0\nD,1,0,0,0" + end))


def test_a_count_that_may_be_a_function_is_asked_about(saved):
    path = saved("3\n1 2\n3\n2 3 4\n")
    with pytest.raises(GpupercError, match="size") as refusal:
        read_workload(path, inputs="all")
    assert read_workload(path, inputs="all", **flag_for("skip it", refusal.value))[0].K == 3


@pytest.mark.parametrize("seed", range(10))
def test_triples_are_told_from_weighted_edges(saved, seed):
    generator = random.Random(seed)
    ids = generator.choice([range(1, 41), generator.sample(range(10**6), 40)])
    with pytest.raises(GpupercError, match="--inputs 3"):
        read_workload(saved(lines(generator.sample(ids, 3) for _ in range(100))))
    edges = generator.sample(list(itertools.combinations(ids, 2)), 100)
    for weights in (range(1, 6), range(1, 200), range(10**9, 10**9 + 10**6), ["2020-01-02", "2021-03-04"]):
        path = saved(lines((*edge, generator.choice(weights)) for edge in edges))
        assert read_workload(path)[0] == Workload.of(edges)


def test_triples_that_now_and_then_name_an_id_twice_are_asked_about(saved):
    generator = random.Random(0)
    with pytest.raises(GpupercError, match="--inputs 3"):
        read_workload(saved(lines(generator.choices(range(300), k=3) for _ in range(1000))))


def test_a_join_keeps_the_ids_of_its_two_tables_apart(saved):
    tasks = random.Random(0).sample(list(itertools.product(range(40), range(20))), 250)
    path = saved("orders,customers\n" + lines(tasks, ","))
    merged, summary = read_workload(path)
    assert merged.m == 40 and "--bipartite" in summary
    workload, summary = read_workload(path, bipartite=True)
    assert named_functions(workload) == [[f"r{u}", f"c{v}"] for u, v in tasks]
    assert workload.m == 60 and "--bipartite" not in summary


def test_a_bare_na_is_a_gap_though_a_quoted_one_is_a_name(saved):
    with pytest.raises(GpupercError, match=r"line 3 .* gap"):
        read_workload(saved('"from","to"\n"NA","DE"\n"DE",NA\n'))


def test_the_encoding_is_the_one_that_is_named(tmp_path):
    path = tmp_path / "graph.txt"
    for encoding in ("utf-16", "cp1252"):
        path.write_bytes("Zoë\tBo\r\nBo\tCy\r\n".encode(encoding))
        assert read_workload(path, encoding=encoding)[0].labels == ["Zoë", "Bo", "Cy"]
        with pytest.raises(GpupercError, match=f"--encoding {encoding}"):
            read_workload(path)
    for name in ("klingon", "base64", 5):
        with pytest.raises(GpupercError, match="not the name of a text encoding"):
            read_workload(path, encoding=name)


@pytest.mark.parametrize("path", [None, 5, [], b"graph.txt", "a\0b"])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(GpupercError, match="path"):
        read_workload(path)
