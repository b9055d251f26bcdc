"""The flags of a placement law where each takes one value, as they do for `plan` and `solve`."""

import os
from typing import Any

from ..errors import GpupercError
from ..model.laws import NodeSets, PerMessage
from ..model.laws.layouts import BUILT_IN_LAYOUT
from ..model.workload import Workload
from ..readers import read_node_sets, read_per_message
from .values import number


def law_keywords(workload: Workload, encoding: str | None, **flags: Any) -> dict[str, Any]:
    """The flags that were given, as keywords for `Point`, which checks them."""
    keywords = {name: value for name, value in flags.items() if value is not None}
    for name in keywords.keys() & {"p", "replicas", "memory"}:
        keywords[name] = float(number(name, keywords[name]))
    table = keywords.get("per_message")
    if table is not None and not isinstance(table, PerMessage):
        keywords["per_message"] = read_per_message(table, workload, encoding)
    sets = keywords.get("node_sets")
    is_built_in = isinstance(sets, str) and BUILT_IN_LAYOUT.fullmatch(sets)
    if sets is not None and not is_built_in and not isinstance(sets, NodeSets):
        if isinstance(sets, str) and not os.path.exists(sets):
            raise GpupercError(f"{sets} is neither a file nor a layout (grid, plane, ring:R, copysets:R)")
        keywords["node_sets"] = read_node_sets(sets, encoding)
    return keywords
