"""The notebook that ships with the docs runs from its first cell to its last."""

import os
import re
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]


def test_the_tour_goes_from_a_sweep_to_a_figure(tmp_path, monkeypatch):
    # The kernel must be this Python, with this checkout, whatever else is installed.
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for variable in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, str(tmp_path / "jupyter"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, startup_timeout=300).execute(cwd=str(tmp_path))

    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    results, analysis, frame = (data["text/html"] for data in shown if "text/html" in data)
    assert "20,000 trials at 4 points" in results
    median = re.search(r"half of all placements need no shuffle at p = (\S+)", analysis)[1]
    assert float(median) == pytest.approx(0.0891, rel=0.01)
    assert "median_low" in frame
    assert sum("image/png" in data for data in shown) == 2
    assert (tmp_path / "tour.pdf").read_bytes().startswith(b"%PDF")
