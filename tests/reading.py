"""Helpers for the readers' tests."""

import re
from pathlib import Path

INPUTS = Path(__file__).parent / "data" / "inputs"


def named_functions(workload):
    rows = zip(workload.functions.tolist(), workload.arities, strict=True)
    return [[workload.labels[message] for message in row[:arity]] for row, arity in rows]


def flag_for(reading, refusal):
    """The keyword for the flag that a refusal offers for a reading, such as "a row is one function"."""
    match = re.search(rf"--(?:placement-)?(\w+) (\S+) (?:if|to) {reading}", str(refusal))
    assert match, f"no flag is offered for {reading!r} in: {refusal}"
    return {match[1]: match[2]}
