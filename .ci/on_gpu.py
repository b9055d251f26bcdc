#!/usr/bin/env python3
"""Everything that needs a card, in under ten minutes. docs/gpu.md says what to do with the results.

Run it from an environment with the extras `test` and `cuda12` or `cuda13`. Each step has a time limit and
a log in the output folder. The steps that only compare integers share the card; the timed ones run alone.
"""

import argparse
import math
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
GPUPERC = [sys.executable, "-m", "gpuperc"]
GRAPH_CPU_SECONDS = 3


@dataclass(frozen=True)
class Step:
    name: str
    seconds: int
    command: list[str] | None
    """None if the step cannot run here."""
    why_not: str = ""


def stages(options: argparse.Namespace) -> Iterator[list[Step]]:
    """The steps of one stage run together. The stages' limits add up to 590 seconds."""
    folder = options.output
    check = [*GPUPERC, "check", "--backend", "cuda"]
    myself = [sys.executable, str(Path(__file__).resolve()), "--output", str(folder), "--inner"]
    graphs = [word for graph in options.graph for word in ("--graph", str(graph))]
    yield [Step("check", 110, check)]
    yield [
        Step("graphs", 110, [*myself, "graphs", *graphs]),
        Step("tests", 110, [sys.executable, "-m", "pytest", "-q", "-n", "4", "-m", "card and not slow"]),
        # An empty --only checks every kind of point and leaves out the rates.
        *(_sanitized(tool, 110, [*check, "--only="]) for tool in ("memcheck", "synccheck")),
    ]
    yield [Step("bench", 150, [*GPUPERC, "bench", "--backend", "cuda", "--seconds", "0.2"])]
    yardstick = shlex.split(options.yardstick) if options.yardstick else None
    yield [Step("yardstick", 80, yardstick, "no --yardstick was given")]
    yield [Step("configurations", 60, [*myself, "configurations"])]
    paper = ["run", "runs/paper.toml", "--scale", options.scale, "-o", str(folder / "paper.h5")]
    yield [Step("paper", 80, [*GPUPERC, *paper, "--backend", "cuda"])]


def _sanitized(tool: str, seconds: int, command: list[str]) -> Step:
    sanitizer = shutil.which("compute-sanitizer")
    wrapped = [sanitizer, "--tool", tool, "--error-exitcode", "1", *command] if sanitizer else None
    return Step(tool, seconds, wrapped, "compute-sanitizer is not on the PATH")


def run_step(step: Step, folder: Path, slowness: float) -> bool:
    """Prints one line, and says whether the step passed or was left out."""
    if step.command is None:
        print(f"skipped  {step.name}: {step.why_not}", flush=True)
        return True
    log = folder / f"{step.name}.txt"
    began = time.monotonic()
    with log.open("w") as output:
        child = subprocess.Popen(
            step.command, cwd=ROOT, stdout=output, stderr=subprocess.STDOUT, start_new_session=True
        )
        try:
            verdict = "FAILED" if child.wait(step.seconds * slowness) else "ok"
        except subprocess.TimeoutExpired:
            verdict = "TOO SLOW"
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
    print(f"{verdict:<8} {step.name} ({time.monotonic() - began:.0f} s): {log}", flush=True)
    return verdict == "ok"


def compare_graphs(options: argparse.Namespace) -> None:
    """Runs the same trials of each graph on both backends, and compares the stored histograms."""
    import gpuperc

    for graph in options.graph:
        sweep = {"workload": str(graph), "nodes_per_function": 2, "p_scaled": 1, "quiet": True}
        point = gpuperc.run(**sweep, trials=1, backend="cpu").points[0].point
        trials = min(100_000, math.ceil(GRAPH_CPU_SECONDS * 1e9 / point.method.relative_cost(point)))
        on_gpu = gpuperc.run(**sweep, trials=trials, backend="cuda").points[0]
        on_cpu = gpuperc.run(**sweep, trials=trials, backend="cpu").points[0]
        if on_gpu.histograms != on_cpu.histograms:
            sys.exit(f"{graph.name}: the histograms of {trials:,} trials differ")
        print(f"{graph.name}, K = {point.K:,}: the histograms of {trials:,} trials are equal")


def rank_configurations(options: argparse.Namespace) -> None:
    """Tunes points of each size, and lists the launch configurations that were offered and never won."""
    from gpuperc import Point, Workload
    from gpuperc.backends.cuda.devices import open_gpus
    from gpuperc.backends.cuda.shapes import launch_configs
    from gpuperc.model.assumptions import paper_threshold

    (gpu,) = open_gpus(None)
    for sampler, workload, sizes in (
        ("placement", "cycle", (10**2, 10**3, 10**4)),
        ("direct", "disjoint", (10**2, 10**3, 10**4, 10**5, 10**6)),
        ("swept", "cycle", (10**3, 10**4, 10**5)),
    ):
        offered = set()
        winners = set()
        for K in sizes:
            for n in (K, 2 * K):
                point = Point(Workload.built_in(workload, K), n, paper_threshold(K, n), sampler=sampler)
                configs = launch_configs(point, gpu.card.limits)
                best = gpu.tune(point)
                offered |= set(configs)
                winners.add(best)
                rank = f"choice {configs.index(best) + 1} of {len(configs)}"
                print(f"{sampler}, K = {K:,}, n = {n:,}: {best} ({rank})", flush=True)
        print(f"{sampler} never chose: {'; '.join(sorted(map(str, offered - winners)))}\n", flush=True)


INNER_STEPS: dict[str, Callable[[argparse.Namespace], None]] = {
    "graphs": compare_graphs,
    "configurations": rank_configurations,
}


def parse_options() -> argparse.Namespace:
    def full_path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=full_path, default="on-gpu", help="the folder for logs and results")
    parser.add_argument("--graph", type=full_path, action="append", help="a workload file; may be repeated")
    parser.add_argument("--yardstick", metavar="COMMAND", help="another program's benchmark, run after ours")
    parser.add_argument("--scale", default="0.01", help="the share of runs/paper.toml's trials to run")
    parser.add_argument("--steps", metavar="NAME,...", help="run only these steps")
    parser.add_argument("--slowness", type=float, default=1.0, help="multiplies every time limit")
    parser.add_argument("--inner", choices=INNER_STEPS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.graph = options.graph or [ROOT / "runs" / "friends_workload.txt"]
    names = [step.name for stage in stages(options) for step in stage]
    options.steps = options.steps.split(",") if options.steps else names
    if unknown := set(options.steps) - set(names):
        parser.error(f"no step is named {min(unknown)!r}: use {', '.join(names)}")
    return options


def main() -> int:
    options = parse_options()
    if options.inner:
        INNER_STEPS[options.inner](options)
        return 0
    options.output.mkdir(parents=True, exist_ok=True)
    passed = []
    for stage in stages(options):
        steps = [step for step in stage if step.name in options.steps]
        with ThreadPoolExecutor() as pool:
            passed += pool.map(lambda step: run_step(step, options.output, options.slowness), steps)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
