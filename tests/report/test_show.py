import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sweeps import ENVIRONMENT, run

from gpuperc import Workload
from gpuperc.cli import execute
from gpuperc.report.show import _median
from gpuperc.store.file import load

NAME = "=cmd()[bold]\x1b[2J:smile:"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("show") / "out.h5"
    sweep = {"workload": Workload.of([[0, 1], [1, 2], [2, 0]], NAME), "n": 6, "output": path}
    run(**sweep, p=0.3, trials=90)
    run(**sweep, p=0.3, trials=30, costs="fixed,intermediate,raw,coded", fixed_nodes=2)
    run(**sweep, critical=True, trials=101, keep_trials=101)
    run(**sweep, p=[0.5, 0.6], precision=0.2, shard="1/2")
    return path


def shown(capsys, *arguments):
    assert execute(["show", *arguments]) == 0
    return capsys.readouterr().out


def test_json(path, capsys):
    document = json.loads(shown(capsys, path, "--json"))
    for point, entry in zip(document["points"], load(path).points, strict=True):
        assert [point[key] for key in ("K", "n", "m", "p", "trials")] == [
            3,
            6,
            3,
            entry.point.p,
            entry.trials,
        ]
        for name, histogram in entry.histograms.items():
            assert point["histograms"][name] == {str(v): count for v, count in histogram.as_dict().items()}
    costs = document["points"][1]
    assert costs["counted"]["coded"] == costs["histograms"]["missing"]["0"] < 30
    assert costs["bounds"] == {
        "fixed_raw": "upper",
        "raw_lower": "lower",
        "raw_upper": "upper",
        "coded": "upper",
    }
    assert [point["same_trials_as"] for point in document["points"]] == [None, 0, None, None, None]
    assert [point["finished"] for point in document["points"]] == [True, True, True, True, False]


def test_csv_is_tidy_and_holds_no_formula(path, capsys):
    rows = list(csv.DictReader(io.StringIO(shown(capsys, path, "--csv"))))
    assert {row["workload"] for row in rows} == {"'=cmd()[bold]\\x1b[2J:smile:"}
    assert {(row["point"], row["statistic"], row["value"]): int(row["count"]) for row in rows} == {
        (str(index), name, str(value)): count
        for index, entry in enumerate(load(path).points)
        for name, histogram in entry.histograms.items()
        for value, count in histogram.as_dict().items()
    }
    assert all(
        0 < float(row["p_low"]) < float(row["p_high"]) for row in rows if row["statistic"] == "critical"
    )


def test_tables_mark_bounds_and_keep_names_as_text(path, capsys):
    text = shown(capsys, path)
    assert "=cmd()[bold]\\x1b[2J:smile:" in text and "\x1b" not in text
    without_outage = load(path).points[1].histograms["missing"].count(0)
    (coded,) = (line for line in text.splitlines() if " coded " in line)
    assert f"{without_outage} of 30" in coded and "upper bound" in coded
    assert "placements of point 0" in text and "gaps at 1 point" in text


def test_the_median_has_the_sign_tests_interval(path):
    entry = load(path).points[2]
    exact = stats.quantile_test(entry.kept["critical"]).confidence_interval()
    median = _median(entry)
    assert median.low <= exact.low and exact.high <= median.high
    expected = [exact.low, np.median(entry.kept["critical"]), exact.high]
    assert [median.low, median.value, median.high] == pytest.approx(expected, rel=1e-4)


def test_reading_a_file_loads_no_heavy_library(path):
    script = (
        f"import sys, gpuperc.cli; gpuperc.cli.execute(['show', {str(path)!r}, '--json']);"
        "sys.exit(' '.join({'numba', 'cupy', 'matplotlib', 'distributed'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], env=ENVIRONMENT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_long_file_fits_a_screen_unless_all_is_asked_for(tmp_path, capsys):
    run(K=5, n=10, p="0.1:0.9:60", costs="fixed", trials=2, shard="1/2", output=tmp_path / "long.h5")
    lines = shown(capsys, tmp_path / "long.h5").splitlines()
    assert 30 < len(lines) <= 40 and "of 240 rows. --all" in lines[-1]
    assert shown(capsys, tmp_path / "long.h5", "--all").count("\ndisjoint ") == 240


def test_the_median_of_whole_values_is_whole():
    (entry,) = run(workload="cycle", K=8, n=12, critical="replicas", trials=101, keep_trials=101).points
    low, high = stats.quantile_test(entry.kept["critical"]).confidence_interval()
    assert _median(entry) == f"{np.median(entry.kept['critical']):.0f} [{low:.0f}, {high:.0f}]"
