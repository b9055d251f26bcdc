"""Programs, seeds and files of the first release keep working."""

import json
from pathlib import Path

import pytest
import released

import gpuperc
from gpuperc.counts.histogram import Histogram

ROOT = Path(__file__).parents[1]
RELEASED = json.loads((ROOT / "tests" / "data" / "release_1.json").read_text("utf-8"))


def test_public_names_keep_their_arguments():
    today = released.arguments()
    today["plan"]["named"] += today["read_workload"]["named"]  # it passes these on, as the next test shows
    for name, then in RELEASED["arguments"].items():
        assert today[name]["positional"][: len(then["positional"])] == then["positional"], name
        assert set(then["named"]) <= set(today[name]["named"]), name


def test_plan_keeps_the_keywords_that_say_how_to_read_a_file(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("7,8,9\n0,1,2\n0,2,3\n")
    found = gpuperc.plan(path, 0.9, p=1, inputs=2, header=1, columns="2,3", layout="edges", quiet=True)
    assert (found.workload.K, found.workload.m) == (2, 3)


@pytest.mark.parametrize(("part", "observe"), [("flags", released.flags), ("json", released.json_keys)])
def test_commands_keep_their_flags_and_json_keys(part, observe):
    today = observe()
    for command, then in RELEASED[part].items():
        assert set(then) - set(today[command]) == set(), command


def test_seeds_keep_their_results():
    assert released.results() == RELEASED["results"]


def test_a_released_files_trials_are_drawn_again():
    stored = gpuperc.load(ROOT / "runs" / "paper-cpu.h5").points
    cheap = [entry for entry in stored if entry.trials * entry.point.K <= 2_000_000]
    one_of_each_kind = {
        (entry.point.workload.name, entry.point.sampler, entry.point.critical, entry.point.costs): entry
        for entry in sorted(cheap, key=lambda entry: -entry.trials * entry.point.K)
    }
    assert len(one_of_each_kind) >= 6
    for entry in one_of_each_kind.values():
        rows = gpuperc.trials(entry.point, range(entry.trials), backend="cpu")
        for name in {"uncovered", "isolated", "greedy", "missing"} & set(entry.histograms):
            assert Histogram.of(rows[name]) == entry.histograms[name], (entry.point, name)
