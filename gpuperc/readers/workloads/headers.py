"""Which of a file's first rows are titles, column names or sizes, and what the names say."""

import re
from typing import NoReturn

import numpy as np

from ..ids import Kind
from ..options import Options
from ..table import EMPTY, Rows

_MOST_ROWS_ABOVE = 30
_THING = r"(node|vertex|user|person|id|name|gene|protein|page|author|message|msg|input|item|index|label)"
_SOURCE = re.compile(rf"{_THING}*(source|src|from|start|origin|sender|follower|u){_THING}*")
_TARGET = re.compile(
    rf"{_THING}*(target|tgt|trg|dst|dest|destination|to|end|receiver|recipient|followee|v){_THING}*"
)
_COLUMN_NAME = re.compile(
    rf"({_THING}|friend|neighbou?r|character|actor|member|col|column|var|v|x|n)+s?([0-9]|[a-h]|one|two)?"
    r"|[ijy]|head|tail|parent|child|left|right|first|second|ego|alter|sink"
)
_TITLE_WORD = re.compile(r"(graph|network|edge|edgelist|list|pair|friend|friendship|data|dataset)s?")
_HEADING = re.compile(
    rf"{_SOURCE.pattern}|{_TARGET.pattern}|{_TITLE_WORD.pattern}|.*name|title|my|the"
    r"|(who|whom|employee|manager|boss|student|teacher|mentor|buyer|seller|customer|product|city|winner"
    r"|loser|husband|wife|subject|object|contact|partner|colleague|people|link|function)s?"
)


def rows_above_data(rows: Rows, options: Options) -> tuple[int, bool]:
    """How many leading rows are not data, and whether the next is only likely to be data.

    Raises where the file leaves that open.
    """
    if options.header is not None:
        return options.header, False
    width = options.inputs or max(2, min(rows.usual_width, 8))
    columns = options.columns or list(range(width))
    needed = max(columns) + 1 if options.inputs and options.layout != "adjacency" else 1
    uses = np.bincount(rows.table(columns).ravel(), minlength=len(rows.words))
    numeric = _numeric_columns(rows)
    above, first_data = 0, None
    for row in range(min(len(rows), _MOST_ROWS_ABOVE)):
        if rows.widths[row] < needed:
            above += above == row
        elif _names_columns(rows, row, columns, numeric, uses):
            above = row + 1
        elif _is_data(rows, row, columns, numeric, uses):
            first_data = row
            break
    named = above > 0 and rows.widths[above - 1] >= needed
    if above == len(rows):
        return above if named else 0, False
    if not named and first_data != above:
        if above == 0 and (options.shape_given or rows.widths[0] == 2) and _blends_in(rows, columns, uses):
            return 0, True
        # Above numbers, every row before the first row of numbers is in doubt.
        count = first_data if first_data and set(columns) <= numeric else above + 1
        raise rows.error(
            above,
            f"this may be a header or data: pass --header {count} to skip it, or --header {above} to read it",
        )
    above += _is_size_line(rows.select(slice(above, None)), above, options)
    # pandas heads unnamed columns with 0 and 1, which adds an edge unless the graph has that one.
    return above, above == 0 and rows.separator == "," and rows[0] == ["0", "1"]


def named_ends(names: list[str]) -> list[int] | None:
    """The columns of an edge's two ends, where a header names them beyond doubt."""
    keys = [name_key(name) for name in names]
    sources, targets = ([i for i, key in enumerate(keys) if end.fullmatch(key)] for end in (_SOURCE, _TARGET))
    return sources + targets if len(sources) == len(targets) == 1 else None


def name_key(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name[:40].lower())


def _numeric_columns(rows: Rows) -> set[int]:
    """The columns in which most of the later rows hold a number."""
    later = rows.select(slice(min(len(rows) // 2, _MOST_ROWS_ABOVE), 1000))
    kinds = rows.kinds[later.table(range(min(int(later.widths.max()), 100)))]
    numbers = np.isin(kinds, (Kind.INTEGER, Kind.FRACTION)).sum(axis=0)
    return set(np.flatnonzero(numbers > (kinds == Kind.NAME).sum(axis=0)).tolist())


def _ids(rows: Rows, row: int, columns: list[int]) -> list[int]:
    return [int(rows.row_codes(row)[column]) for column in columns if column < rows.widths[row]]


def _sounds_like_names(rows: Rows, row: int, columns: list[int]) -> bool:
    keys = [name_key(rows.words[code]) for code in _ids(rows, row, columns)]
    return bool(named_ends(rows[row])) or all(map(_COLUMN_NAME.fullmatch, keys))


def _looks_like_later_ids(rows: Rows, row: int, columns: list[int]) -> bool:
    """Whether this row's ids follow the one pattern of the ids below, as in n1, n2, n17 or a, b, c."""

    def pattern(word: str) -> str:
        return "letter" if len(word) == 1 and word.isalpha() else re.sub("[0-9]+", "0", word)

    below = rows.select(slice(row + 1, row + 100) if row + 1 < len(rows) else slice(row)).table(columns)
    patterns = {pattern(rows.words[code]) for code in below.ravel() if code != EMPTY}
    return len(patterns) <= 2 and all(
        pattern(rows.words[code]) in patterns for code in _ids(rows, row, columns)
    )


def _recurs(rows: Rows, row: int, columns: list[int], uses: np.ndarray) -> bool:
    """Whether an id of this row stands in another row. Files that were joined repeat their whole header."""
    ids = [code for code in _ids(rows, row, columns) if code != EMPTY]
    if all(uses[code] == ids.count(code) for code in ids):
        return False
    table = rows.table(columns)
    may_be_header = _sounds_like_names(rows, row, columns) or Kind.NAME not in rows.kinds[table[-1]]
    copies = int((table == table[row]).all(axis=1).sum()) if may_be_header else 1
    return any(uses[code] > copies * ids.count(code) for code in ids)


def _names_columns(rows: Rows, row: int, columns: list[int], numeric: set[int], uses: np.ndarray) -> bool:
    kinds = rows.kinds[rows.row_codes(row)]
    if kinds[0] == Kind.EMPTY and len(kinds) == rows.usual_width > 2 and rows.column(0)[row + 1 :].all():
        return True  # pandas and R leave the index column without a name
    above_numbers = [kinds[column] == Kind.NAME for column in numeric if column < len(kinds)]
    if above_numbers and all(above_numbers) and named_ends(rows[row]):
        return True
    if _recurs(rows, row, columns, uses):
        return False
    if above_numbers:
        return all(above_numbers) or (all(kinds[: max(columns) + 1] == Kind.NAME) and set(columns) <= numeric)
    return _sounds_like_names(rows, row, columns) and not _looks_like_later_ids(rows, row, columns)


def _is_data(rows: Rows, row: int, columns: list[int], numeric: set[int], uses: np.ndarray) -> bool:
    kinds = rows.kinds[rows.row_codes(row)]
    fits = [kinds[column] != Kind.NAME for column in numeric if column < len(kinds)]
    if set(columns) <= numeric:
        if rows.separator == "," and rows[row][:2] == ["0", "1"] and len(rows) > 1 and "2" not in rows.words:
            return _recurs(rows, row, columns, uses)  # pandas heads unnamed columns with 0 and 1
        return all(uses[code] > 1 for code in _ids(rows, row, columns) if rows.kinds[code] == Kind.NAME)
    if (
        (fits and all(fits) and len(kinds) == rows.usual_width)
        or kinds[-1] == Kind.ATTRIBUTES
        or len(rows) == 1
    ):
        return True
    evidence = _recurs(rows, row, columns, uses), _looks_like_later_ids(rows, row, columns)
    titled = any(
        uses[code] == 1 and _TITLE_WORD.fullmatch(name_key(rows.words[code]))
        for code in _ids(rows, row, columns)
    )
    return all(evidence) if titled or _sounds_like_names(rows, row, columns) else any(evidence)


def _blends_in(rows: Rows, columns: list[int], uses: np.ndarray) -> bool:
    """Whether a first row of names that never recur is unremarkable in this file."""
    names = [rows.words[code] for code in _ids(rows, 0, columns)]
    keys = list(map(name_key, names))
    if any(_COLUMN_NAME.fullmatch(key) or _HEADING.fullmatch(key) for key in keys):
        return False
    # Column names often share a stem, as caller and callee do.
    if len(keys) > 1 and len({key[:4] for key in keys}) == 1:
        return False
    below = rows.select(slice(1, 1000)).table(columns)
    styles = {_style(rows.words[code]) for code in below.ravel() if rows.kinds[code] == Kind.NAME}
    alone = ((uses[below] == 1) | (below == EMPTY)).all(axis=1)
    # A title often has an empty line below it.
    set_apart = rows.lines[1] - rows.lines[0] > 1
    return styles.issuperset(map(_style, names)) and not set_apart and alone.mean() >= 0.25


def _style(name: str) -> tuple[bool, bool, frozenset[str]]:
    """A name's case, and what it has besides letters."""
    others = frozenset("0" if sign.isdigit() else sign for sign in name if not sign.isalpha())
    return name.islower(), name.isupper(), others


def _is_size_line(rows: Rows, above: int, options: Options) -> bool:
    """Whether the first row is "vertices edges", or "rows columns entries". Raises if it may be either."""
    if len(rows) < 3 or rows.widths[0] not in (2, 3) or (rows.kinds[rows.row_codes(0)] != Kind.INTEGER).any():
        return False
    sizes, body = [int(word) for word in rows[0]], rows.select(slice(1, None))
    ids = np.flatnonzero(rows.seen(body.table(options.columns or range(options.inputs or 8))))
    numbers = [int(rows.words[code]) for code in ids[rows.kinds[ids] == Kind.INTEGER]]
    largest = max(numbers, default=0)
    if options.layout == "adjacency":
        # Each row is a vertex here, so the rows cannot be counted as edges.
        if len(sizes) == 2 and sizes[0] == len(body) and rows.row_codes(0)[1] not in body.cells()[2]:
            _refuse_size_line(rows, above)
        return False
    if len(sizes) == 3 and sizes[0] != sizes[1]:
        return False
    for vertices, edges in (sizes[-2:], sizes[:-3:-1]):
        counts_vertices = vertices in (len(ids), largest, largest + 1)
        no_edge = edges > largest + 1 and largest < 2 * len(ids)
        if vertices < len(ids) or (vertices in numbers and vertices > 2 * len(ids)):
            continue
        # Vertices without edges are not listed at all, and edges may be listed both ways round.
        counts_edges = len(body) == edges == sizes[-1] or (len(body) == 2 * edges and _is_symmetric(body))
        stands_out = len(sizes) not in body.widths and options.inputs is not None
        if counts_edges and (stands_out or (counts_vertices and no_edge)):
            return True
        if counts_edges or (counts_vertices and no_edge):
            _refuse_size_line(rows, above)
    return False


def _is_symmetric(rows: Rows) -> bool:
    u, v = rows.table([0, 1]).T.astype(np.int64)
    return np.array_equal(np.sort(u << 32 | v), np.sort(v << 32 | u))


def _refuse_size_line(rows: Rows, above: int) -> NoReturn:
    raise rows.error(
        0,
        f"this may give the graph's size, or be an edge: pass --header {above + 1} to skip it, "
        f"or --header {above} to read it",
    )
