"""Workloads: which messages each function needs."""

import hashlib
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import GpupercError, whole_number
from .limits import MAX_FUNCTIONS, MAX_INPUTS, MAX_SEED
from .regular_graph import regular_graph

BUILT_IN = re.compile(r"disjoint|path|cycle|star|regular:\d{1,9}")
MAX_REGULAR_FUNCTIONS = 10**7


class Workload(ABC):
    """K functions over messages numbered 0 to m − 1, each of which some function needs."""

    name: str
    K: int
    inputs: int
    """The most inputs that a function has."""

    @staticmethod
    def built_in(name: str, K: int, inputs: int = 2, seed: int = 0) -> "Workload":
        """`disjoint`, `path`, `cycle`, `star` or `regular:D`. Only the last depends on `seed`."""
        if not isinstance(name, str) or not BUILT_IN.fullmatch(name):
            raise GpupercError(f"unknown workload {name!r}: use disjoint, path, cycle, star or regular:D")
        K = whole_number("K", K, 1, MAX_FUNCTIONS)
        inputs = whole_number("inputs", inputs, 1, MAX_INPUTS)
        if inputs != 2 and name != "disjoint":
            raise GpupercError(f"{name} is made of pairs: only disjoint takes {inputs} inputs")
        if not name.startswith("regular"):
            return BuiltInWorkload(name, K, inputs)
        degree = whole_number("the degree D of regular:D", int(name.partition(":")[2]), 1, MAX_FUNCTIONS)
        _check_regular(degree, K)
        return BuiltInWorkload(f"regular:{degree}", K, inputs, whole_number("seed", seed, 0, MAX_SEED))

    @staticmethod
    def of(functions: Any, name: str = "custom") -> "Workload":
        """A workload from an array or list of functions, a NetworkX graph, or a pandas DataFrame.

        A function is a list of message ids. Integer ids are numbered in increasing order and other ids in
        order of first appearance. An array or a list keeps every function, repeats too. A graph or a
        DataFrame, like a file, loses its loops and repeats.
        """
        if isinstance(functions, Workload):
            return functions
        if is_frame(functions):
            functions = _distinct(_frame_rows(functions))
        elif hasattr(functions, "edges") and hasattr(functions, "adj"):
            functions = _distinct(functions.edges())
        table, labels = _numbered(functions)
        return ListedWorkload(name, table, labels)

    @property
    @abstractmethod
    def functions(self) -> NDArray[np.int32]:
        """One row of `inputs` messages for each function. A shorter function repeats its last input."""

    @property
    @abstractmethod
    def m(self) -> int:
        """The number of messages."""

    @property
    @abstractmethod
    def identity(self) -> str:
        """Text that is equal for two workloads exactly when they are the same. It seeds their streams."""

    @property
    @abstractmethod
    def largest_degree(self) -> int:
        """The most functions that need one message."""

    @property
    def fewest_inputs(self) -> int:
        return self.inputs

    @property
    def labels(self) -> Sequence[str]:
        """What the user called each message."""
        return [str(message) for message in range(self.m)]

    @cached_property
    def arities(self) -> NDArray[np.int32]:
        """How many inputs each function has: `functions[k, :arities[k]]` are distinct."""
        return 1 + (self.functions[:, 1:] != self.functions[:, :-1]).sum(axis=1, dtype=np.int32)

    @cached_property
    def degrees(self) -> NDArray[np.int64]:
        """How many functions need each message."""
        return np.bincount(self.functions[np.arange(self.inputs) < self.arities[:, None]])

    @cached_property
    def first_uses(self) -> NDArray[np.uint8]:
        """For each function, a bit for each of its inputs that no earlier function needs."""
        is_first = np.zeros(self.functions.shape, bool)
        is_first.flat[np.unique(self.functions, return_index=True)[1]] = True
        return np.packbits(is_first, axis=1, bitorder="little").ravel()

    @cached_property
    def backend_tables(self) -> dict[str, Any]:
        """Where backends keep what they build from the functions, so that it is freed with the workload."""
        return {}

    def forget(self) -> None:
        """Frees the arrays that can be built again."""
        for name in ("functions", "arities", "degrees", "first_uses", "backend_tables"):
            vars(self).pop(name, None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Workload) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    def __repr__(self) -> str:
        return f"Workload({self.name!r}, K={self.K}, m={self.m})"


@dataclass(eq=False, repr=False)
class BuiltInWorkload(Workload):
    """A workload known by its recipe. Its functions are built only when something asks for them."""

    name: str
    K: int
    inputs: int
    seed: int = 0

    @cached_property
    def functions(self) -> NDArray[np.int32]:
        if self.name == "disjoint":
            return np.arange(self.m, dtype=np.int32).reshape(self.K, self.inputs)
        if self.name.startswith("regular"):
            return np.ascontiguousarray(regular_graph(self.m, self.largest_degree, self.seed), np.int32)
        k = np.arange(self.K, dtype=np.int32)
        return np.stack([np.zeros_like(k) if self.name == "star" else k, (k + 1) % self.m], axis=1)

    @property
    def m(self) -> int:
        if self.name in ("path", "star"):
            return self.K + 1
        return self.K * self.inputs // self.largest_degree

    @property
    def identity(self) -> str:
        return f"{self.name} {self.K} {self.inputs} {self.seed}"

    @property
    def largest_degree(self) -> int:
        if self.name.startswith("regular"):
            return int(self.name.partition(":")[2])
        return min(self.K, {"disjoint": 1, "path": 2, "cycle": 2, "star": self.K}[self.name])

    def __reduce__(self) -> tuple[type, tuple[str, int, int, int]]:
        # The recipe travels to other processes, not the arrays built from it.
        return BuiltInWorkload, (self.name, self.K, self.inputs, self.seed)


class ListedWorkload(Workload):
    """A workload given function by function. `table` is as `functions` describes it."""

    def __init__(self, name: str, table: NDArray[np.integer], labels: Sequence[Any]) -> None:
        self.name = name
        self.K, self.inputs = table.shape
        self._table = np.ascontiguousarray(table, np.int32)
        self._labels = labels

    @property
    def functions(self) -> NDArray[np.int32]:
        return self._table

    @property
    def m(self) -> int:
        return len(self._labels)

    @cached_property
    def identity(self) -> str:
        digest = hashlib.sha256(self._table.astype("<i4").tobytes()).hexdigest()
        return f"listed {self.K} {self.inputs} {digest}"

    @cached_property
    def largest_degree(self) -> int:
        return int(self.degrees.max())

    @cached_property
    def fewest_inputs(self) -> int:
        return int(self.arities.min())

    @cached_property
    def labels(self) -> Sequence[str]:
        return [str(label) for label in self._labels]

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        # The table travels to other processes, not the arrays built from it.
        return ListedWorkload, (self.name, self._table, self._labels)


def _check_regular(degree: int, K: int) -> None:
    least = degree * (degree + 1) // 2
    step = degree if degree % 2 else degree // 2
    if K > MAX_REGULAR_FUNCTIONS:
        raise GpupercError(f"regular:D takes K up to {MAX_REGULAR_FUNCTIONS:,}, not {K:,}")
    if least > K or K % step:
        nearest = max(least, round(K / step) * step)
        raise GpupercError(
            f"no {degree}-regular graph has {K} edges: K must be a multiple of {step} "
            f"and at least {least}, such as {nearest}"
        )


def is_frame(value: Any) -> bool:
    """Whether it is a pandas DataFrame. pandas itself is not needed to tell."""
    return hasattr(value, "itertuples") and hasattr(value, "columns")


def _frame_rows(frame: Any) -> list[list[Any]]:
    """The ids of each row. Only the columns' names can say that a third holds ids and not weights."""
    names = [str(name).lower() for name in frame.columns]
    is_series = all(re.fullmatch(r"input[ _]?[0-9]+", name) for name in names)
    if names.count("source") == names.count("target") == 1:
        frame = frame.iloc[:, [names.index("source"), names.index("target")]]
    elif len(names) > 2 and not is_series:
        raise GpupercError(
            f"a DataFrame of {len(names):,} columns may hold more than ids: select two, or name them "
            "source and target, or input1, input2, input3 and so on"
        )
    is_filled = frame.notna().to_numpy()
    if not (is_series or is_filled.all()):
        raise GpupercError(f"row {is_filled.all(axis=1).argmin()} of the DataFrame lacks an id")
    rows = zip(frame.itertuples(index=False), is_filled.tolist(), strict=True)
    return [list(itertools.compress(row, filled)) for row, filled in rows]


def _distinct(functions: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """Without loops, and without a function whose set of ids an earlier one has."""
    first_seen: dict[frozenset[Any], list[Any]] = {}
    for function in functions:
        try:
            ids = list(dict.fromkeys(function))
        except TypeError:
            raise GpupercError(f"a message id is a number or a name, unlike those of {function!r}") from None
        if len(ids) > 1 or len(function) == 1:
            first_seen.setdefault(frozenset(ids), ids)
    return list(first_seen.values())


def _numbered(functions: Any) -> tuple[NDArray[np.integer], Sequence[Any]]:
    """The table of message numbers, and the id that each number stands for."""
    if isinstance(functions, np.ndarray) and functions.ndim == 2 and functions.dtype.kind in "iu":
        _check_shape(*functions.shape)
        if (np.diff(np.sort(functions, axis=1), axis=1) != 0).all():
            ids, numbers = np.unique(functions, return_inverse=True)
            return numbers.reshape(functions.shape), ids.tolist()
    rows = _rows(functions)
    width = max(map(len, rows), default=0)
    _check_shape(len(rows), width)
    labels = list(dict.fromkeys(message for row in rows for message in row))
    if any(message != message or message is None for message in labels):
        raise GpupercError("a message id is NaN or None: give a shorter function as a shorter list")
    if width > 2 and any(isinstance(row[-1], float) and not _is_whole(row[-1]) for row in rows):
        raise GpupercError(
            "the last column has fractions, which look like weights: give only the message ids"
        )
    if all(isinstance(message, int | np.integer) or _is_whole(message) for message in labels):
        labels = sorted(map(int, labels))
    elif isinstance(functions, set | frozenset):
        # Like a set of names, a set of functions of names has no order of its own.
        return _numbered(sorted(rows, key=repr))
    number = {message: index for index, message in enumerate(labels)}
    padded = [[number[message] for message in row + row[-1:] * (width - len(row))] for row in rows]
    return np.array(padded), labels


def _is_whole(value: Any) -> bool:
    return isinstance(value, float) and value.is_integer()


def _rows(functions: Any) -> list[list[Any]]:
    if isinstance(functions, np.ndarray):
        functions = functions.tolist()
    if isinstance(functions, str | bytes) or not isinstance(functions, Iterable):
        raise GpupercError(f"a workload is a list of functions, an array or a graph, not {functions!r}")
    rows = []
    for k, function in enumerate(functions):
        try:
            # A set of names iterates in another order in each process, and the order seeds the stream.
            row = sorted(function, key=repr) if isinstance(function, set | frozenset) else list(function)
            distinct = len(set(row))
        except TypeError:
            distinct = 0
        if not distinct or isinstance(function, str | bytes):
            raise GpupercError(f"function {k} must be a list of message ids, not {function!r}")
        if distinct < len(row):
            raise GpupercError(f"function {k} names a message twice: {row!r}")
        rows.append(row)
    return rows


def _check_shape(K: int, inputs: int) -> None:
    whole_number("the number of functions", K, 1, MAX_FUNCTIONS)
    whole_number("the number of inputs of a function", inputs, 1, MAX_INPUTS)
