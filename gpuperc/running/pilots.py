"""Before a rare point's first trial, a short pilot run chooses its schedule."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal

from ..errors import GpupercError
from ..model import rare as rare_model
from ..model.names import point_name
from ..model.point import Point
from ..sweeps.request import PILOT_DECIDES, Request, scaled


def needs_pilot(point: Point) -> bool:
    return point.rare is not None and not point.schedule


def with_schedules(requests: list[Request], scale: Decimal, threads: int) -> list[Request]:
    """The requests, with a schedule and a number of trials for each rare point."""
    unscheduled = [request.point for request in requests if needs_pilot(request.point)]
    pool = ThreadPoolExecutor(threads)
    try:
        scheduled = dict(zip(unscheduled, pool.map(_scheduled, unscheduled), strict=True))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for a pilot
    completed = []
    for request in requests:
        point = scheduled.get(request.point, request.point)
        trials = request.trials
        if trials == PILOT_DECIDES:
            trials = scaled(rare_model.default_trials(point), scale)
        completed.append(replace(request, point=point, trials=trials))
    return completed


def _scheduled(point: Point) -> Point:
    from .. import rare  # it loads numba

    try:
        return rare.scheduled(point)
    except GpupercError as error:
        raise GpupercError(f"{point_name(point)}: {error}") from None
