"""The named tables, as CSV and in pandas."""

import io
import sys

import known_laws as laws
import numpy as np
import pandas
import pytest

from gpuperc import GpupercError, Point, Workload, analyze
from gpuperc.analysis.tidy import TABLES
from gpuperc.cli import execute
from gpuperc.store.file import writing

TEXT = {"workload", "law", "event", "parameter", "method", "series", "form", "side", "cost", "exactness"}
TEXT |= {"name", "verdict", "prediction", "quantity", "remark"}


@pytest.fixture(scope="module")
def results():
    random = np.random.default_rng(0)
    return laws.results(
        *(
            laws.critical(random, K, 2 * K, 500, workload=name)
            for K in (50, 100)
            for name in ("disjoint", "cycle")
        ),
        laws.counted(laws.point(100, 200, 0.07), random.multinomial(10_000, laws.law_of_y(200, 100, 0.07))),
        laws.counted(
            laws.point(100, 200, 0.1, "cycle", costs=("fixed", "raw", "coded")),
            [0] * 20 + [100],
            raw=laws.histogram([0] * 30 + [60]),
            raw_lower=laws.histogram([0] * 30 + [100]),
            raw_upper=laws.histogram([0] * 30 + [60, 40]),
        ),
        laws.counted(Point(Workload.of([(0, 1), (1, 2)], "=SUM(A1)"), 4, replicas=2, capacity=2), [25, 75]),
    )


@pytest.fixture(scope="module")
def analysis(results):
    return analyze(results)


@pytest.fixture(scope="module")
def path(results, tmp_path_factory):
    path = tmp_path_factory.mktemp("tidy") / "results.h5"
    with writing(path) as (_, commit):
        commit(results)
    return path


@pytest.mark.parametrize("name", [name for name in TABLES if not name.startswith("rare")])
def test_the_csv_is_the_frame_and_its_numbers_are_plain(analysis, path, name, capsys):
    assert execute(["analyze", path, "--csv", name]) == 0
    printed = pandas.read_csv(io.StringIO(capsys.readouterr().out))
    frame = analysis.to_pandas(name)
    assert list(printed) == list(frame) == list(analyze(laws.results()).to_pandas(name))
    assert len(printed) == len(frame) > 0
    for column in set(frame) - TEXT:
        assert frame[column].dtype.kind in "if", column
        assert printed[column].tolist() == pytest.approx(frame[column].tolist(), nan_ok=True)


def test_the_tables_hold_the_analysis(analysis, results):
    points = results.to_pandas()
    assert points.local_share.tolist()[1:] == [0.8, 0.625]
    cluster = points.iloc[2]
    assert (cluster.replicas, cluster.capacity, cluster.trials, cluster.no_shuffle) == (2, 2, 100, 0.25)
    assert np.isnan(cluster.p) and cluster.no_shuffle_low == analysis.points[2].no_shuffle.low

    first = analysis.thresholds[0]
    row = analysis.to_pandas("thresholds").iloc[0]
    assert (row["median"], row.median_high, row.q99_low) == (
        first.median.value,
        first.median.high,
        first.at(0.99).p.low,
    )
    curve = analysis.to_pandas("curves").query("workload == 'disjoint' and K == 50")
    assert curve.probability.is_monotonic_increasing and (curve.low <= laws.coverage(50, 100, curve.p)).all()

    costs = analysis.to_pandas("costs").set_index("cost")
    assert "raw" not in costs.index and costs["mean"][["raw_lower", "raw_upper"]].tolist() == [30, 30.4]
    assert costs.exactness["coded"] == "upper bound"
    tails = analysis.to_pandas("tails").query("p == 0.07")
    assert tails.probability.tolist() == (tails["count"] / tails.trials).tolist()


def test_a_name_is_not_a_spreadsheets_formula(path, capsys):
    execute(["analyze", path, "--csv", "points"])
    assert "\n'=SUM(A1)," in capsys.readouterr().out


def test_the_help_names_every_table(capsys):
    execute(["analyze", "--help"])
    assert set(TABLES) <= set(capsys.readouterr().out.replace(",", " ").replace(".", " ").split())


def test_mistakes_are_named(analysis, path, capsys, monkeypatch):
    with pytest.raises(GpupercError, match="unknown table 'point': use points, curves"):
        analysis.to_pandas("point")
    assert execute(["analyze", path, "--csv", "points", "--json"]) == 1
    assert "--csv or --json" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(GpupercError, match=r"gpuperc\[pandas\]"):
        analysis.to_pandas("points")
