"""`solve`: its schemes carried out on real bytes, and the command."""

import importlib
import json
import threading
from functools import reduce
from operator import xor
from pathlib import Path

import numpy as np
import pytest
from plain_costs import random_case

from gpuperc import GpupercError, Point, Workload
from gpuperc.cli import execute
from gpuperc.engine.costs import solve_trials
from gpuperc.engine.replay import replay
from gpuperc.solving import solution
from gpuperc.solving.solution import solve

RUNS = Path(__file__).parents[2] / "runs"
EXAMPLE = ["--workload", RUNS / "friends_workload.txt", "--placement", RUNS / "friends_placement.txt"]
FRIENDS = {"A": "BCD", "B": "ADE", "C": "AE", "D": "ABF", "E": "BCF", "F": "DE"}
HOLDINGS = {"node1": "ACE", "node2": "BDF", "node3": "BEF", "node4": "ACD"}


def xor_bytes(strings):
    return bytes(reduce(xor, column) for column in zip(*strings, strict=True))


def carry_out(scheme, functions, holdings, data):
    """Each function's inputs as its node ends up with them. A node has only its own memory and the air."""
    memory = {node: {message: data[message] for message in held} for node, held in holdings.items()}
    air = [xor_bytes(memory[sent.sender][message] for message in sent.messages) for sent in scheme.broadcasts]
    for got in scheme.deliveries:
        terms = [air[index] for index in got.broadcasts] + [memory[got.node][message] for message in got.own]
        memory[got.node][got.message] = xor_bytes(terms)
    assert len(set(scheme.assignment)) == len(functions)
    return [
        [memory[node][j] for j in function]
        for function, node in zip(functions, scheme.assignment, strict=True)
    ]


def check_schemes(answer, held, rng):
    data = {str(message): rng.bytes(12) for message in range(len(held))}
    holdings = {str(node): [str(j) for j in np.flatnonzero(column)] for node, column in enumerate(held.T)}
    for scheme in (answer.intermediate, answer.raw, answer.coded):
        inputs = carry_out(scheme, answer.functions, holdings, data)
        assert inputs == [[data[message] for message in function] for function in answer.functions]
    assert all(len(sent.messages) == 1 for sent in answer.raw.broadcasts + answer.intermediate.broadcasts)
    assert answer.coded.length <= answer.raw.length <= answer.intermediate.length


def test_the_papers_example_finds_the_common_friends():
    answer = solve(EXAMPLE[1], EXAMPLE[3])
    schemes = (answer.intermediate, answer.raw, answer.coded)
    assert (answer.uncovered, *(scheme.length for scheme in schemes)) == (3, 3, 2, 2)
    data = {user: friends.encode().ljust(4) for user, friends in FRIENDS.items()}
    for scheme in schemes:
        assert scheme.exact
        inputs = carry_out(scheme, answer.functions, HOLDINGS, data)
        assert [set(a.decode().strip()) & set(b.decode().strip()) for a, b in inputs] == [
            {"D"},
            {"A", "E"},
            {"B", "F"},
        ]


def test_one_coded_broadcast_does_the_work_of_two():
    answer = solve([[0, 1], [2, 3]], [[1, 2], [0, 3], [0, 2], []])
    assert (answer.raw.length, answer.coded.length, answer.coded.exact) == (2, 1, True)


def test_every_node_decodes_its_inputs():
    rng, decoded_from_several = np.random.default_rng(6), 0
    for m, K in [(6, 6), (7, 9), (8, 5)] * 40 + [(12, 10), (60, 25), (200, 40)] * 6:
        functions, held = random_case(
            rng, m, K, K + rng.integers(K), rng.integers(1, 9), rng.uniform(0.3, 0.8)
        )
        answer = solve(functions, held)
        check_schemes(answer, held, rng)
        decoded_from_several += any(len(got.broadcasts) > 1 for got in answer.coded.deliveries)
    assert decoded_from_several


@pytest.mark.parametrize(("name", "K"), [("disjoint", 1000), ("cycle", 200), ("regular:4", 100)])
def test_a_trials_costs_are_the_lengths_of_real_schemes(name, K):
    point = Point(Workload.built_in(name, K), 2 * K, (2 * K) ** -0.5, costs=("intermediate", "raw", "coded"))
    held = replay(point, 3).placement
    answer, values = solve(point.workload, held), solve_trials(point, 3, 4)
    check_schemes(answer, held, np.random.default_rng(7))
    assert answer.intermediate.length == values["intermediate"]
    assert (answer.raw.lower, answer.raw.length) == (values["raw_lower"], values["raw_upper"])
    assert answer.coded.length == values["coded"] and not answer.coded.exact


@pytest.mark.parametrize(
    ("placement", "obstacle", "matching"),
    [
        ({"x": ["A", "B"], "y": ["B"], "z": []}, "no node holds C (an outage)", ("x", None)),
        (
            {"x": ["A", "B", "C"]},
            "each of the 2 functions needs a node of its own, out of only 1",
            ("x", None),
        ),
        ({"x": [], "y": []}, "no node holds A, B, C (an outage)", (None, None)),
    ],
)
def test_where_no_scheme_exists_the_answer_says_why(placement, obstacle, matching):
    answer = solve([["A", "B"], ["B", "C"]], placement)
    assert (answer.obstacle, answer.matching) == (obstacle, matching)
    assert answer.intermediate is answer.raw is answer.coded is None


@pytest.mark.parametrize(
    ("placement", "cause"),
    [
        ({}, "no nodes"),
        (5, "a placement is a file"),
        ({"x": "AB"}, "must hold a list"),
        ({"x": ["a", "b"]}, "none of the workload's messages"),
        ({1: ["A"], "1": ["B"]}, "spelled alike"),
        (np.ones((3, 4), bool), "each of the 2 messages"),
        (np.full((2, 4), 0.5), "true and false"),
    ],
)
def test_a_bad_placement_is_refused(placement, cause):
    with pytest.raises(GpupercError, match=cause):
        solve([["A", "B"]], placement)


def test_the_command_prints_the_example(capsys):
    assert execute(["solve", *EXAMPLE]) == 0
    summary = capsys.readouterr().out
    assert "T = 2" in summary and "node4" not in summary
    assert execute(["solve", *EXAMPLE, "--all"]) == 0
    out, err = capsys.readouterr()
    assert all(text in out for text in ("Y = 3", "T′ = 3", "T = 2", "Coded broadcasts = 2", "node4", "D, E"))
    assert "no function needs them: F" in err
    assert execute(["solve", *EXAMPLE, "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert [
        document["uncovered"],
        *(document[name]["length"] for name in ("intermediate", "raw", "coded")),
    ] == [3, 3, 2, 2]
    assert all(
        set(sent["messages"]) <= set(HOLDINGS[sent["sender"]]) for sent in document["coded"]["broadcasts"]
    )


@pytest.mark.parametrize(
    ("workload", "placement", "expected"),
    [
        ("A B\nB C\n", "x: A B\ny: B C\n", "No shuffle is needed"),
        ("A B\nB C\n", "x: A B\ny: B\n", "No scheme exists: no node holds C"),
        ("A B\nB C\n", "[bold]x\x1b[2J: A B\ny: C\n", "[bold]x\\x1b[2J"),
        (
            "".join(f"a{k} b{k}\n" for k in range(5)),
            "".join(f"n{k}: a{k}\nm{k}: b{k}\n" for k in range(5)),
            "Coded broadcasts ≤ 5 (an upper bound",
        ),
    ],
)
def test_the_command_words_each_outcome(workload, placement, expected, tmp_path, capsys):
    (tmp_path / "w").write_text(workload)
    (tmp_path / "p").write_text(placement)
    files = ["--workload", tmp_path / "w", "--placement", tmp_path / "p"]
    assert execute(["solve", *files, "--header", 0, "--all"]) == 0
    assert expected in capsys.readouterr().out


def test_a_long_solve_says_that_it_is_still_working(monkeypatch, capsys):
    noted = threading.Event()
    command = importlib.import_module("gpuperc.cli.solve")
    monkeypatch.setattr(command, "_SECONDS_BETWEEN_NOTES", 0.01)
    monkeypatch.setattr(command, "note", lambda line: line.startswith("Still solving") and noted.set())
    monkeypatch.setattr(
        solution, "solve", lambda *files, **options: noted.wait(30) and solve(*files, **options)
    )
    assert execute(["solve", *EXAMPLE]) == 0
    assert "Y = 3" in capsys.readouterr().out
