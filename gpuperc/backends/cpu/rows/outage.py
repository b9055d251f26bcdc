"""Messages that no node holds. Only those of isolated functions can be."""

from ....jit import compiled
from ..workspace import Workspace, signed
from .interface import Rows, is_missing


@compiled
def missing_among_isolated(rows: Rows, trial: int, threshold: int, work: Workspace, isolated: int) -> int:
    """`count_missing` for a source with `inputs`, `functions`, `first_uses` and `is_missing`.

    Each message is counted by the first function that needs it, which is isolated if it is missing.
    """
    missing = 0
    for index in range(rows.K - isolated, rows.K):
        function = work.roots[index]
        for slot in range(rows.inputs):
            if (rows.first_uses[function] >> slot) & 1:
                missing += is_missing(
                    rows, trial, signed(rows.functions[function * rows.inputs + slot]), threshold
                )
    return missing
