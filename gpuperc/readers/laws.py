"""The tables that some placement laws take: a value for each message, and a list of node sets."""

import math
import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import GpupercError
from ..model.laws import NodeSets, PerMessage
from ..model.limits import MAX_NODES
from ..model.workload import Workload, is_frame
from .frames import has_own_index, table_of_frame
from .ids import Kind, canonical, cell_value, counts_from, kind_of, some
from .table import FieldTable, excerpt, read_rows
from .vocabulary import NODE_COLUMN, matches, name_key, stem

_KINDS = ("replicas", "p")
_MOST_ROWS_ABOVE = 10


def read_per_message(source: Any, workload: Workload, encoding: str | None = None) -> PerMessage:
    """From a file or a DataFrame headed `message,replicas` or `message,p`, or from a mapping.

    A mapping is {"replicas": values} or {"p": values}, with the values by id or in the order of the labels.
    It may also go from ids straight to whole numbers of replicas, or to fractions p.
    """
    if isinstance(source, PerMessage):
        return source
    if isinstance(source, Mapping):
        return _from_mapping(source, workload)
    if is_frame(source):
        if "message" not in [name_key(str(name)) for name in source.columns]:
            source = source.rename_axis("message")
        return _from_table(table_of_frame(source, index=has_own_index(source)), workload)
    return _from_table(read_rows(source, encoding, ids=set(workload.labels)), workload)


def _from_table(table: FieldTable, workload: Workload) -> PerMessage:
    for above in range(min(len(table) - 1, _MOST_ROWS_ABOVE)):
        keys = list(map(name_key, table[above]))
        kinds = [key for key in keys if key in _KINDS]
        if keys.count("message") == len(kinds) == 1:
            break
    else:
        raise GpupercError(f"{table.path} needs the header message,replicas or message,p, and rows below it")
    kind = kinds[0]
    body = table.below(above + 1)
    values: dict[str, float] = {}
    for row, codes in enumerate(body.block([keys.index("message"), keys.index(kind)])):
        message, cell = body.spell(codes)
        if [name_key(message), name_key(cell)] == ["message", kind]:
            continue  # files that were joined repeat their header
        if body.widths[row] > len(keys):
            raise body.error(row, f"the row has more cells than the {len(keys)} of the header")
        value = _number(cell)
        if not (0 <= value <= 1 if kind == "p" else value >= 0 and value.is_integer()):
            rule = "a number from 0 to 1" if kind == "p" else "a whole number, 0 or more"
            raise body.error(row, f"{kind} must be {rule}, not {excerpt(cell)}")
        if values.setdefault(message, value) != value:
            raise body.error(row, "an earlier row gives this message another value")
    return _by_label(kind, values, workload, table.path.name)


def _number(cell: str) -> float:
    digits = cell.removesuffix("%").strip()
    if kind_of(digits) not in (Kind.INTEGER, Kind.FRACTION):
        return math.nan
    if digits == cell:
        return cell_value(digits)
    # Dividing by 100 could round differently from the same value typed as a fraction.
    return math.nan if "e" in digits.lower() else float(digits.replace(",", ".") + "e-2")


def _from_mapping(given: Mapping[Any, Any], workload: Workload) -> PerMessage:
    kind = next(iter(given), "")
    values: Any = given.get(kind)
    if len(given) != 1 or kind not in _KINDS or np.isscalar(values):
        values = given
        is_whole = all(isinstance(value, int | np.integer) for value in given.values())
        if not is_whole and all(isinstance(value, float) and value in (0, 1) for value in given.values()):
            raise GpupercError('these values may be replicas or p: give {"replicas": ...} or {"p": ...}')
        is_count = any(isinstance(value, int | float | np.number) and value > 1 for value in given.values())
        kind = "replicas" if is_whole or is_count else "p"
    if not hasattr(values, "items"):
        return PerMessage(kind, values)
    by_id = {str(message): value for message, value in values.items()}
    if len(by_id) < len(values):
        raise GpupercError("two messages have names that are spelled alike, such as 1 and '1'")
    return _by_label(kind, by_id, workload, "a table")


def _by_label(kind: str, values: dict[str, Any], workload: Workload, name: str) -> PerMessage:
    """Messages that no function needs play no part in a trial, so their values are left out."""
    values = {canonical(message): value for message, value in values.items()} | values
    if missing := [label for label in workload.labels if label not in values]:
        raise GpupercError(
            f"{name} gives no {kind} for the workload's message{'s' * (len(missing) > 1)} {some(missing)}; "
            f"it names {some(list(values)) or 'none'}"
        )
    return PerMessage(kind, [values[label] for label in workload.labels], name)


def read_node_sets(source: Any, encoding: str | None = None) -> NodeSets:
    """From a file with a set of nodes on each line, counted from 0, or from a list of such sets."""
    if is_frame(source):
        table = table_of_frame(source, index=False, header=not hasattr(source.columns, "step"))
    elif isinstance(source, str | os.PathLike):
        table = read_rows(source, encoding)
    else:
        return NodeSets.of(source)
    table = _without_header(table)
    sets = []
    for row in range(len(table)):
        fields = [word for field in table[row] for word in field.strip("[]{}()").replace(",", " ").split()]
        for field in fields:
            if not (field.isascii() and field.isdecimal() and len(field) < 10 and int(field) < MAX_NODES):
                raise table.error(row, f"{excerpt(field)} is not the number of a node, counted from 0")
        sets.append(list(map(int, fields)))
        if len(set(sets[-1])) < len(fields):
            raise table.error(
                row, "the set names a node twice: give only the nodes, with no number for the set"
            )
    if not sets:
        raise GpupercError(f"{table.path} lists no node sets")
    return NodeSets(sets, table.path.name)


def _without_header(table: FieldTable) -> FieldTable:
    """Without titles and a header, and without a first column that the header gives to the sets' names."""
    above = 0
    while above < len(table) and not re.search(r"(?<![\w.])[0-9]", " ".join(table[above])):
        above += 1
    if above < len(table) - 1 and table[above][0] == "" and counts_from(0, table[above][1:]):
        return table.below(above + 1).without_columns([0])  # as pandas saves an array
    body = table.below(above)
    names = table[above - 1] if above else []
    is_title = len(names) < 2 or (table.separator == " " and len(names) != body.widths.max(initial=0))
    if is_title or not len(body) or len(set(map(stem, names))) == 1:
        return body
    if len(set(map(stem, names[1:]))) > 1 or not body.is_key(0) or matches(NODE_COLUMN, names[0]):
        raise table.error(above - 1, "each row must be one set, with nothing but its nodes after its name")
    return body.without_columns([0])
