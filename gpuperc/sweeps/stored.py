"""Requests that lean on a result file: its points as a sweep, and its points in place of near copies."""

from dataclasses import replace
from typing import Any

from ..counts import ranges
from ..counts.entries import kept_ranges, nominal
from ..counts.results import PointResult, Results
from ..counts.stopping import gaps
from ..errors import GpupercError
from ..model.point import Point
from .options import POINT_KEYS, word
from .request import Request, takes_precision


def requests_of(results: Results, seed: int, given: dict[str, Any]) -> list[Request]:
    """Asks for what a result file was asked for, unless the flags ask for other amounts."""
    for key in given:
        if key in POINT_KEYS:
            raise GpupercError(f"a result file fixes its points, so {word(key)} cannot be given with one")
    if "scale" in given:
        raise GpupercError("scale multiplies the trials of a sweep: with a result file, give --trials")
    requests = []
    for entry in results.points:
        amounts = _stored_amounts(entry, reproduce=seed == results.seed and "trials" not in given)
        flags = dict(given)
        # A flag that suits some of the points passes over the others.
        if "precision" in flags and not takes_precision(entry.point) and _any_takes_precision(results):
            del flags["precision"]
        if "keep_trials" in flags and entry.point.rare is not None:
            del flags["keep_trials"]
        if "precision" in flags:
            del amounts["trials"]  # the old number would cap the new precision
        point = entry.point if seed == results.seed else replace(entry.point, seed=seed, schedule=())
        requests.append(Request.of(point, amounts | flags))
    return requests


def with_stored_points(requests: list[Request], results: Results) -> list[Request]:
    """Takes the file's p where the two differ only by rounding, and the schedule that its pilot chose."""
    stored = {nominal(entry.point): entry.point for entry in results.points}
    stored_ps = {(nominal(entry.point), entry.point.p) for entry in results.points}
    matched: dict[Point, Request] = {}
    for request in requests:
        key = nominal(request.point)
        if key in stored and ((key, request.point.p) not in stored_ps or request.point.rare is not None):
            point = replace(request.point, p=stored[key].p, schedule=stored[key].schedule)
            request = replace(request, point=point)
        # Two requests may now be for one point.
        if request.point not in matched or request.trials > matched[request.point].trials:
            matched[request.point] = request
    return list(matched.values())


def _stored_amounts(entry: PointResult, reproduce: bool) -> dict[str, Any]:
    amounts: dict[str, Any] = {
        "trials": max(entry.wanted_trials, 1),
        "keep_trials": max(entry.wanted_kept, ranges.end(kept_ranges(entry))),
    }
    if reproduce and entry.trials and not gaps(entry):
        # A point that was extended or combined may hold more trials than its precision asks for.
        amounts["trials"] = entry.trials
    elif entry.precision is not None:
        amounts["precision"] = entry.precision
    return amounts


def _any_takes_precision(results: Results) -> bool:
    return any(takes_precision(entry.point) for entry in results.points)
