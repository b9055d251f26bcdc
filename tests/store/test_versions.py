"""A file has the oldest format that can express it, and every version up to the newest opens."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from gpuperc import GpupercError, Histogram, Point, PointResult, Results, Workload, load
from gpuperc.model.laws import NodeSets, PerMessage
from gpuperc.model.parameters import PARAMETERS
from gpuperc.store.file import writing
from gpuperc.store.format import FORMAT_VERSION

FIRST_RELEASES_FILE = Path(__file__).parents[2] / "runs" / "paper-cpu.h5"
CYCLE = Workload.built_in("cycle", 4)
PLAIN = [Point(CYCLE, 9, 0.5, costs="fixed,raw", fixed_nodes=2), Point(CYCLE, 9, None)]
NEW = [
    Point(CYCLE, 9, replicas=3),
    Point(CYCLE, 9, replicas=2.5, by_degree=True),
    Point(CYCLE, 9, replicas="critical", capacity=2),
    Point(CYCLE, 9, memory="critical"),
    Point(CYCLE, 9, memory=2, failures=1),
    Point(CYCLE, 9, 0.5, by_degree=True),
    Point(CYCLE, 9, 0.5, capacity=3),
    Point(CYCLE, 9, None, failures=3),
    Point(CYCLE, 9, per_message=PerMessage("p", [0, 0.1, 1 / 3, 1], "chances é.csv")),
    Point(CYCLE, 9, per_message={"replicas": [0, 1, 2, 9]}),
    Point(CYCLE, 9, node_sets="ring:3"),
    Point(CYCLE, 9, node_sets=NodeSets([[8, 0], [3], [1, 2, 4]], "racks.txt")),
]


def saved(path, points, **records):
    entries = [
        PointResult(
            point, dict.fromkeys(point.statistics, Histogram.of(np.array([1, 2]))), ((0, 2),), 2, **records
        )
        for point in points
    ]
    with writing(path) as (_, commit):
        commit(Results(0, entries))
    return entries


def version_of(path):
    with h5py.File(path) as file:
        return file.attrs["format_version"]


def test_a_file_without_new_features_has_the_first_format_and_all_of_its_columns(tmp_path):
    path = tmp_path / "plain.h5"
    saved(path, PLAIN, witnessed=1)
    assert version_of(path) == 1
    with h5py.File(path) as new, h5py.File(FIRST_RELEASES_FILE) as old:
        for name, column in old.items():
            if isinstance(column, h5py.Dataset):
                assert new[name].dtype.kind == column.dtype.kind, name
        assert not {name for name, parameter in PARAMETERS.items() if parameter.format_version > 1} & set(new)


@pytest.mark.parametrize("point", NEW, ids=repr)
def test_each_new_feature_raises_the_version(tmp_path, point):
    path = tmp_path / "new.h5"
    entries = saved(path, [*PLAIN, point])
    assert version_of(path) == 2
    assert load(path).points == entries


def test_tables_their_names_and_the_records_come_back(tmp_path):
    path = tmp_path / "all.h5"
    saved(path, PLAIN + NEW, witnessed=1, wanted_kept=5, solver_version=7)
    entries = load(path).points
    assert [entry.point.identity for entry in entries] == [point.identity for point in PLAIN + NEW]
    assert {(entry.witnessed, entry.wanted_kept, entry.solver_version) for entry in entries} == {(1, 5, 7)}
    assert entries[-4].point.per_message.name == "chances é.csv"
    assert entries[-1].point.node_sets.name == "racks.txt"


def test_the_first_releases_file_opens_whole_with_defaults():
    entries = load(FIRST_RELEASES_FILE).points
    with h5py.File(FIRST_RELEASES_FILE) as file:
        assert [entry.trials for entry in entries] == file["trials"][:].tolist()
    assert all(entry.point.is_the_papers_model for entry in entries)
    assert {(entry.witnessed, entry.solver_version) for entry in entries} == {(0, 1)}


def test_a_newer_file_asks_for_an_upgrade_whatever_it_holds(tmp_path):
    path = Path(shutil.copy(FIRST_RELEASES_FILE, tmp_path))
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = FORMAT_VERSION + 1
        del file["ranges"]
    with pytest.raises(GpupercError, match="upgrade gpuperc"):
        load(path)


@pytest.mark.parametrize("path", [None, 3, b"out.h5", "a\0b"])
def test_load_refuses_what_is_no_path(path):
    with pytest.raises(GpupercError, match="given by its path"):
        load(path)
