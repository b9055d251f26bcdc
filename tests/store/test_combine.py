import shutil

import pytest
from sweeps import SMALL, contents, run, save

from gpuperc import GpupercError, Histogram, Point, Workload
from gpuperc.cli import execute
from gpuperc.counts import ranges
from gpuperc.counts.shards import share
from gpuperc.store.combine import combine
from gpuperc.store.file import load


def shards(folder, count=3, **sweep):
    paths = [folder / f"{index}of{count}.h5" for index in range(1, count + 1)]
    for index, path in enumerate(paths, 1):
        run(**SMALL | sweep, shard=(index, count), output=path)
    return paths


@pytest.mark.parametrize(("trials", "count"), [(2, 5), (1000, 7), (10**15, 30)])
def test_shares_are_disjoint_whole_and_even(trials, count):
    point = Point(Workload.built_in("path", 5), 9, 0.5)
    shares = [share(point, trials, (index, count)) for index in range(1, count + 1)]
    sizes = [ranges.size(part) for part in shares]
    assert ranges.union(*shares) == ((0, trials),) and sum(sizes) == trials
    assert max(sizes) - min(sizes) <= 1 + trials / count / 8


@pytest.mark.parametrize(
    "sweep", [{"keep_trials": 40}, {"precision": 0.06}, {"p": None, "critical": True}, {"trials": 2}]
)
def test_shards_join_to_the_single_run(sweep, tmp_path):
    paths = shards(tmp_path, **sweep)
    assert sum(entry.trials for entry in load(paths[0]).points) < sum(e.trials for e in combine(paths).points)
    combine([*paths, paths[1]], tmp_path / "all.h5")
    joined, single = load(tmp_path / "all.h5"), run(**SMALL | sweep, output=tmp_path / "one.h5")
    assert contents(joined) == contents(single)
    assert joined.commands == [command.replace("one.h5", "all.h5") for command in single.commands]


def test_shards_that_grew_join_with_their_older_copies(tmp_path):
    paths = shards(tmp_path, trials=250)
    shutil.copy(paths[0], tmp_path / "older.h5")
    combine(paths, tmp_path / "all.h5")
    joined = combine([tmp_path / "older.h5", *shards(tmp_path)], tmp_path / "all.h5")
    assert contents(joined) == contents(run(**SMALL))


@pytest.mark.parametrize("sweep", [{}, SMALL])
def test_gaps_are_reported_and_a_run_fills_them(sweep, tmp_path, capsys):
    first, _, third = shards(tmp_path)
    assert execute(["combine", first, third, "-o", tmp_path / "all.h5"]) == 0
    assert "gaps at 4 points" in capsys.readouterr().out
    assert contents(run(**sweep, output=tmp_path / "all.h5")) == contents(run(**SMALL))


def test_files_that_do_not_belong_together_are_refused(tmp_path):
    half, third, other = shards(tmp_path, 2)[0], shards(tmp_path, 3)[0], tmp_path / "other.h5"
    with pytest.raises(GpupercError, match=r"1of2.h5 and .*1of3.h5 share \d+ trials of cycle"):
        combine([half, third], tmp_path / "all.h5")

    run(**SMALL | {"seed": 8}, output=other)
    before = other.read_bytes()
    for files, output in (([half, other], tmp_path / "all.h5"), ([half], other)):
        with pytest.raises(GpupercError, match="has seed 8"):
            combine(files, output)
    assert other.read_bytes() == before

    results = load(half)
    greedy = results.points[0].histograms["greedy"]
    results.points[0].histograms["greedy"] = Histogram(greedy.values + 1, greedy.counts)
    save(results, other)
    with pytest.raises(GpupercError, match="different counts for the same trials"):
        combine([half, other], tmp_path / "all.h5")
    assert not list(tmp_path.glob("all*"))
