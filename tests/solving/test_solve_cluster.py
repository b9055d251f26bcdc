"""`solve` with capacity, failed nodes and drawn placements, and the files that it writes."""

import csv
import json
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pytest
from plain_costs import lacking, least_sum, random_case

from gpuperc import GpupercError, solve
from gpuperc.cli import execute


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def karate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(nx.karate_club_graph(), "karate.txt", data=False)
    return ["solve", "--workload", "karate.txt"]


def test_the_files_describe_a_job_that_runs(karate, tmp_path, capsys):
    outputs = ["--assignment", "a.csv", "--transfers", "t.csv", "--save-placement", "p.csv"]
    cluster = ["--capacity", 12, "--failed", 2]
    assert execute([*karate, "-n", 8, "--replicas", 2, *cluster, *outputs]) == 0
    summary = capsys.readouterr().out
    held = defaultdict(set)
    for row in rows(tmp_path / "p.csv"):
        held[row["node"]].add(row["message"])
    assert set(Counter(message for node in held.values() for message in node).values()) == {2}
    del held["2"]
    assignment = rows(tmp_path / "a.csv")
    assert len(assignment) == 78 and max(Counter(row["node"] for row in assignment).values()) <= 12
    needs = Counter()
    for row in assignment:
        assert row["node"] in held
        lacks = {row["input1"], row["input2"]} - held[row["node"]]
        assert len(lacks) == int(row["missing_inputs"])
        needs.update((row["node"], message) for message in lacks)
    transfers = rows(tmp_path / "t.csv")
    assert {(row["receiver"], row["message"]): int(row["functions"]) for row in transfers} == needs
    assert all(row["message"] in held[row["sender"]] for row in transfers)
    assert f"T′ = {needs.total()}\n" in summary
    assert f"deliveries of the T′ assignment: {len(needs)} " in summary and len(transfers) == len(needs)
    assert len(summary.splitlines()) < 10


def test_a_saved_placement_reads_back(karate, capsys):
    # The two nodes that are left over hold nothing, and still compute.
    drawn = ["-n", 8, "--node-sets", "copysets:3", "--seed", 4, "--save-placement", "p.csv"]
    documents = []
    for source in (drawn, ["--placement", "p.csv"]):
        assert execute([*karate, *source, "--capacity", 10, "--json"]) == 0
        documents.append(json.loads(capsys.readouterr().out) | {"notes": None})
    assert documents[0] == documents[1]
    assert documents[0]["raw"] is None and documents[0]["intermediate"]["exact"]


def test_a_seed_gives_one_placement_whatever_the_cluster():
    def holdings(**options):
        return solve("cycle", K=30, n=6, replicas=2, **options).holdings

    assert holdings(capacity=5) == holdings(capacity=9, failed=[1]) != holdings(capacity=5, seed=1)


def test_failed_nodes_neither_compute_nor_send():
    rng = np.random.default_rng(1)
    for capacity in [1, 3] * 10:
        n = int(rng.integers(5, 70))
        functions, held = random_case(rng, 12, min(capacity * (n - 3), 20), n, 3, 0.5)
        failed = rng.choice(n, 3, replace=False)
        answer = solve(functions, held, capacity=capacity, failed=failed)
        left = np.delete(held, failed, axis=1)
        costs = np.repeat(lacking(functions, left), capacity, axis=1)
        assert answer.uncovered == least_sum(costs > 0)
        assert bool(answer.obstacle) != left.any(axis=1).all()
        if not answer.obstacle:
            assert answer.intermediate.length == least_sum(costs)
            for scheme in filter(None, (answer.intermediate, answer.raw, answer.coded)):
                busy = {*scheme.assignment, *(sent.sender for sent in scheme.broadcasts)}
                assert busy.isdisjoint(answer.failed)


def test_the_file_gives_each_node_its_capacity(tmp_path):
    path = tmp_path / "placement.csv"
    path.write_text("node,message,capacity\nstore,A,0\nstore,B,0\nstore,C,0\nbig,A,2\nsmall,B,1\n")
    functions = [["A", "B"], ["A", "C"], ["B", "C"]]
    answer = solve(functions, path)
    assert (answer.capacities, answer.assignment) == ((0, 2, 1), ("big", "big", "small"))
    assert (answer.uncovered, answer.intermediate.length) == (3, 3)
    assert solve(functions, path, capacity=3).uncovered == 0
    assert "compute only 2 of the 3" in solve(functions, path, failed="small").obstacle


def test_ties_are_broken_to_save_deliveries():
    # Sending the hub to each node once serves every edge, where sending the leaves would take 40 deliveries.
    holdings = {"hub": [0], "x": range(1, 21), "y": range(21, 41)}
    answer = solve("star", {node: list(held) for node, held in holdings.items()}, K=40, capacity=40)
    assert (answer.intermediate.length, len(answer.transfers)) == (40, 2)


def test_names_stay_text_in_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w.csv").write_text("source,target\n-1,=cmd\n")
    assert execute(["solve", "--workload", "w.csv", "-n", 1, "--replicas", 1, "--assignment", "a.csv"]) == 0
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "0,-1,'=cmd,0,0"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "give --placement FILE, or draw"),
        (["--replicas", 2], "give --placement FILE, or draw"),
        (["--placement", "p.txt", "-n", 4], "not both"),
        (["-n", 4, "--replicas", 2, "--failed", "1,9"], "no node is named '9'"),
        (["-n", 2, "--replicas", 2, "--failed", "0", "--failed", "1"], "leave none"),
        (["-n", 4, "--replicas", 2, "--capacity", 0], "capacity must be"),
        (["-n", 4, "--by-degree"], "give a number for --replicas"),
        (["-n", 4, "--replicas", 2, "--assignment", "./karate.txt"], "named twice"),
        (["-n", 4, "--replicas", 2, "--transfers", "nowhere/t.csv"], "no folder nowhere"),
    ],
)
def test_refusals_name_their_cause(karate, flags, cause, capsys):
    assert execute([*karate, *flags]) == 1
    assert cause in capsys.readouterr().err


def test_too_large_a_placement_is_refused_before_it_is_drawn():
    with pytest.raises(GpupercError, match="messages × nodes"):
        solve("cycle", K=10**5, n=10**6, replicas=3)
