"""Which node holds which messages, matched to a workload's ids."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...errors import GpupercError
from ...model.limits import MAX_FUNCTIONS
from ...model.workload import Workload
from ...terminal import counted
from ..ids import canonical, some
from ..options import typed_number
from ..table import FieldTable
from ..vocabulary import CAPACITY_COLUMN, columns_named


@dataclass(frozen=True)
class ListedHoldings:
    """A placement as it was written. `form` says how it was taken."""

    form: str
    messages: dict[str, list[str]]
    capacities: dict[str, int] | None = None
    is_matrix: bool = False


@dataclass(frozen=True)
class Holdings:
    messages: dict[str, list[str]]
    """For each node in the order given, the labels of the workload's messages that it holds."""
    capacities: dict[str, int] | None
    """The most functions that each node computes, if the placement says."""
    notes: tuple[str, ...]
    """What was read, and what was ignored."""


def holdings_of(listed: ListedHoldings, workload: Workload, name: str) -> Holdings:
    labels = set(workload.labels)
    if not listed.messages:
        raise GpupercError(f"{name} has no nodes")
    if len(labels) < workload.m:
        raise GpupercError("two messages have names that are spelled alike, such as 1 and '1'")
    held = {}
    unneeded: dict[str, None] = {}
    for node, messages in listed.messages.items():
        names = dict.fromkeys(message if message in labels else canonical(message) for message in messages)
        held[node] = [message for message in names if message in labels]
        unneeded.update((message, None) for message in names if message not in labels)
    copies = sum(map(len, held.values()))
    if unneeded and not copies:
        raise GpupercError(
            f"{name} names none of the workload's messages: it has {some(list(unneeded))}, "
            f"and the workload has {some(workload.labels)}; if a table's columns were mistaken, "
            "name them with --placement-columns NODE,MESSAGE"
        )
    summary = (
        f"{name}: read {counted(len(held), 'node')} ({some(list(held), shown=3)}) with {copies:,} "
        f"{'copy' if copies == 1 else 'copies'} of the workload's messages, from {listed.form}"
    )
    if listed.capacities:
        summary += f"; capacities add up to {sum(listed.capacities.values()):,}"
    ignored = [f"ignored, as no function needs them: {some(list(unneeded))}"] if unneeded else []
    return Holdings(held, listed.capacities, (summary, *ignored))


def capacities_in(table: FieldTable, names: list[str], nodes: Iterable[str]) -> dict[str, int] | None:
    """From the column headed `capacity`, if there is one. `nodes` has the node of each row."""
    columns = columns_named(CAPACITY_COLUMN, names)
    if not columns:
        return None
    if len(columns) > 1:
        raise table.error(0, "the header has two columns of capacities: remove one")
    cells = list(zip(nodes, table.spell(table.column(columns[0])), strict=True))
    given = {node: cell for node, cell in cells if cell}
    capacities = {}
    for row, (node, cell) in enumerate(cells):
        if cell and cell != given[node]:
            raise table.error(row, f"another row gives this node the capacity {given[node]:.40}")
        try:
            capacities[node] = typed_number("a capacity", given.get(node, ""), 0, MAX_FUNCTIONS)
        except GpupercError as error:
            raise table.error(row, str(error)) from None
    return capacities
