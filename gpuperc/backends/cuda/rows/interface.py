"""What the host knows of a CUDA row source. kernels/rows/interface.cuh is the card's side of it."""

from collections.abc import Hashable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ....model.point import Point


class RowSource:
    header: ClassVar[str]
    """The file under kernels/ that defines `Rows`."""
    table_types: ClassVar[Mapping[str, type[np.unsignedinteger]]] = {}
    """Arrays that all trials share. The kernels read each as `arguments.NAME`."""
    allows_multi_block: ClassVar[bool] = True
    """False if it fills its scratch before greedy, which only one block can do."""
    allows_several_trials: ClassVar[bool] = False
    """Whether a block may run several trials at once. Its rows must then keep nothing between scans."""
    has_short_scans: ClassVar[bool] = False
    """Whether greedy settles most functions with a Philox call or two. It only guides the launch."""

    def tables(self, point: Point) -> dict[str, NDArray[Any]]:
        """An array for each of `table_types`."""
        return {}

    def tables_key(self, point: Point) -> Hashable:
        """Equal for points whose tables are equal."""
        return point

    def table_bytes(self, point: Point) -> int:
        """The tables' size, found without building them."""
        return 0

    def numbers(self, point: Point) -> dict[str, int]:
        """Whole numbers below 2^32. The kernels read each as `arguments.NAME`."""
        return {}

    def defines(self, point: Point) -> dict[str, int]:
        """The compiler's macros. Each new value costs a build."""
        return {}

    def scratch_bytes(self, point: Point) -> int:
        """Memory of its own for each trial in flight, which the kernels find at `work.scratch`."""
        return 0

    def nodes(self, point: Point) -> int:
        """Its rows name only nodes below this."""
        return point.survivors
