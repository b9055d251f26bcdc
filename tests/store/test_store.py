import re
import resource
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from sweeps import SMALL, contents, flags, run, save

from gpuperc import GpupercError, Results, Workload
from gpuperc.cli import execute
from gpuperc.store.file import load, writing

FORMAT_PAGE = Path(__file__).parents[2] / "docs" / "format.md"
SEED = 2**128 - 1
FRIENDS = Workload.of([["Zoë", "=1+1"], ["=1+1", "a\0b", "\udc80"], ["x"]], name="frïends [red]")


@pytest.fixture(scope="module")
def results():
    parts = [
        run(workload="regular:3", K=12, n=30, p=0.3, costs="fixed", fixed_nodes=2, trials=200, seed=SEED),
        run(K=9, n=20, critical=True, sampler="direct", trials=200, keep_trials=200, seed=SEED),
        run(workload=FRIENDS, n=7, p=[0, 0.6], precision=0.1, keep_trials=3, seed=SEED),
        run(K=5, n=9, p=0.5, trials=100, shard="2/3", seed=SEED),
    ]
    return Results(
        SEED, [entry for part in parts for entry in part.points], ["cpu: é"], ["gpuperc run " * 9999]
    )


@pytest.fixture
def path(results, tmp_path):
    save(results, tmp_path / "out.h5")
    return tmp_path / "out.h5"


def test_everything_comes_back(results, path):
    loaded = load(path)
    assert contents(loaded) == contents(results)
    assert loaded == results
    kept = loaded.points[1]
    assert replace(kept, kept=kept.kept | {"critical": kept.kept["critical"][::-1]}) != kept
    assert replace(kept, wanted_trials=1) != kept
    stored = loaded.points[2].point.workload
    assert (stored.name, list(stored.labels)) == (FRIENDS.name, list(FRIENDS.labels))


def test_a_file_may_have_no_points(tmp_path):
    save(Results(3), tmp_path / "empty.h5")
    assert load(tmp_path / "empty.h5") == Results(3)


def test_the_format_page_reads_the_file_without_gpuperc(results, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    names = {}
    for recipe in re.findall(r"```python\n(.*?)```", FORMAT_PAGE.read_text(), re.DOTALL):
        assert "gpuperc" not in recipe
        exec(recipe, names)
    assert names["seed"] == SEED
    for point, entry in zip(names["points"], results.points, strict=True):
        assert (point["K"], point["n"], point["trials"]) == (entry.point.K, entry.point.n, entry.trials)
        assert point["histograms"] == {name: counts.as_dict() for name, counts in entry.histograms.items()}
    successes = [
        entry.histograms["uncovered"].count(0) for entry in results.points if not entry.point.critical
    ]
    assert names["table"]["no_shuffle"].dropna().tolist() == successes


def test_the_format_page_names_every_dataset(path):
    names, page = [], FORMAT_PAGE.read_text()
    with h5py.File(path) as file:
        file.visit(names.append)
        names += list(file.attrs)
    assert {
        part for name in names for part in name.split("/") if not part.isdigit() and part not in page
    } == set()


def test_xarray_sees_named_dimensions_and_true_critical_edges(results, path):
    with xarray.open_datatree(path) as tree:
        assert tree["K"].dims == ("point",)
        bins, kept = tree["histograms/critical"], tree["kept/critical/value"].values
        inside = (bins["low"].values[:, None] < kept) & (kept <= bins["high"].values[:, None])
        assert inside.sum(axis=1).tolist() == bins["count"].values.tolist()


def test_damage_is_reported_and_never_read_as_counts(results, path):
    whole, rng = path.read_bytes(), np.random.default_rng(1)
    cut = [whole[:length] for length in (9, 600, len(whole) // 2, len(whole) - 1)]
    flipped = [
        whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :] for at in rng.integers(8, len(whole), 25)
    ]
    refused = 0
    for image in cut + flipped:
        path.write_bytes(image)
        try:
            assert contents(load(path)) == contents(results)  # the byte was one that nothing reads
        except GpupercError as error:
            assert "is damaged" in str(error)
            refused += 1
    assert refused > len(cut)


def edited(change):
    def edit(path):
        with h5py.File(path, "r+") as file:
            change(file)

    return edit


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("my thesis"), "not a gpuperc result file"),
        (lambda path: path.write_bytes(b""), "not a gpuperc result file"),
        (lambda path: h5py.File(path, "w").close(), "not a gpuperc result file"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (edited(lambda file: file["histograms/greedy/count"].__setitem__(0, 999)), "do not add up"),
        (edited(lambda file: file.__delitem__("ranges")), "is damaged"),
        (edited(lambda file: file.attrs.modify("format_version", 3)), "format version 3"),
        (edited(lambda file: file.attrs.modify("stream_version", 9)), "stream version 9"),
        (lambda path: None, f"has seed {SEED}, not 7"),
    ],
)
def test_a_file_that_cannot_be_extended_is_left_untouched(path, capsys, spoil, cause):
    spoil(path)
    before = path.read_bytes()
    assert execute(["run", *flags(**SMALL, o=path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert path.read_bytes() == before


def test_a_second_writer_is_refused_but_a_reader_is_not(results, path):
    link = path.with_name("link.h5")
    link.symlink_to(path)
    with writing(path):
        for name in (path, link):
            with pytest.raises(GpupercError, match="another gpuperc is writing"):
                run(**SMALL | {"seed": SEED}, output=name)
        assert contents(load(path)) == contents(results)


def test_a_commit_keeps_links_permissions_and_open_readers(results, path):
    link = path.with_name("link.h5")
    link.symlink_to(path)
    path.chmod(0o640)
    with h5py.File(path) as reader:
        run(**SMALL | {"seed": SEED}, output=link)
        assert len(reader["K"]) == len(results.points)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640
    assert len(load(path).points) == len(results.points) + 4


def test_a_full_disk_leaves_the_last_commit(tmp_path):
    path, larger = tmp_path / "out.h5", SMALL | {"trials": 2000, "keep_trials": 2000}
    first = run(**SMALL, output=path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 2000, limits[1]))
    try:
        with pytest.raises(GpupercError, match="holds its last commit"):
            run(**larger, output=path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(load(path)) == contents(first)
    assert not list(tmp_path.glob("*.tmp"))
    assert contents(run(**larger, output=path)) == contents(run(**larger))
