"""gpuperc check"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, cast

import typer

from ..errors import GpupercError
from ..terminal import counted, say

if TYPE_CHECKING:
    from ..backends.cuda.backend import CudaBackend
    from ..checking.checks import Finding

_SUBJECT_WIDTH = 28


def check(
    backend: Annotated[
        str, typer.Option(metavar="auto|cuda|cpu", help="auto checks a GPU too, if there is one.")
    ] = "auto",
    devices: Annotated[
        str | None, typer.Option(metavar="all|I,J", help="The GPUs to check. The default is the first.")
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Check only the kinds of point with this in their name."),
    ] = None,
    replay: Annotated[
        str | None, typer.Option(metavar="JSON|FILE", help="Run again the trial that a mismatch named.")
    ] = None,
) -> None:
    """Check that this machine computes the right trials."""
    from ..backends import open_backends
    from ..backends.cuda.trial_text import read_trial
    from ..checking import checks
    from ..checking.kinds import chosen_kinds
    from ..model.names import point_name
    from ..sweeps.values import integers

    if replay is not None and only is not None:
        raise GpupercError("give --only or --replay, not both")
    if devices is not None and backend == "cpu":
        raise GpupercError("--devices chooses GPUs, and --backend cpu uses none")
    kinds = chosen_kinds(only)
    trial = None if replay is None else read_trial(replay)
    indices = devices if devices in (None, "all") else integers("devices", devices, 0, 1023)
    opened, fallback = open_backends(backend, indices)
    gpus = [cast("CudaBackend", one) for one in opened if one.name == "cuda"]
    cpu = open_backends("cpu")[0][0]
    for line in checks.machine_lines(cpu, gpus):
        say(line)
    if fallback:
        say(fallback)
    say()

    if trial is not None:
        point, number = trial
        say(f"Trial {number:,} of {point_name(point)}:")
        _report(checks.replayed(cpu, gpus, point, number))
    else:
        _report(checks.findings(cpu, gpus, kinds))
    if trial is None and only is None:
        say()
        for one in (cpu, *gpus):
            rates = (f"{name} {checks.rate(one, point):,.0f}" for name, point in checks.TIMED_POINTS.items())
            where = "one CPU thread" if one is cpu else one.device
            say(f"Trials a second at K = 1,000 on {where}: {', '.join(rates)}")
    say("All checks passed." if gpus else "All checks passed. No GPU was checked.")


def _report(findings: Iterable["Finding"]) -> None:
    """Prints each as it comes, since the first ones wait for the compilers. Raises if any has a fault."""
    failed = 0
    for finding in findings:
        verdict = "FAILED" if finding.faults else "ok"
        say(f"{verdict:<7} {finding.subject:<{_SUBJECT_WIDTH}} {finding.scope}")
        for fault in finding.faults:
            say(f"        {fault}", "red")
        failed += bool(finding.faults)
    if failed:
        raise GpupercError(f"{counted(failed, 'check')} failed, so do not trust this machine's counts")
