"""The few words whose meaning the readers know. All else is judged by a table's shape."""

import re

_THING = r"(node|vertex|user|person|id|name|gene|protein|page|author|message|msg|input|item|index|label)"
_SOURCE = re.compile(rf"{_THING}*(source|src|from|start|origin|sender|follower|u){_THING}*")
_TARGET = re.compile(
    rf"{_THING}*(target|tgt|trg|dst|dest|destination|to|end|receiver|recipient|followee|v){_THING}*"
)
ID_STEM = re.compile(rf"{_THING}+s?")
ID_COLUMN = re.compile(
    rf"({_THING}|friend|neighbou?r|character|actor|member|col|column|var|v|x|n)+s?([0-9]|[a-h]|one|two)?"
    r"|[ijy]|head|tail|parent|child|left|right|first|second|ego|alter|sink"
)
TITLE = re.compile(r"(graph|network|edge|edgelist|list|pair|friend|friendship|data|dataset)s?")
HEADING = re.compile(
    rf"{ID_COLUMN.pattern}|{_SOURCE.pattern}|{_TARGET.pattern}|{TITLE.pattern}|.*name|title|my|the"
    r"|(who|whom|employee|manager|boss|student|teacher|mentor|buyer|seller|customer|product|city|winner"
    r"|loser|husband|wife|subject|object|contact|partner|colleague|people|link|function)s?"
)
MEASURE = re.compile(r"(edge)?(weight|time|timestamp|date|year|count|value|score|distance|type)")
ROW_NUMBER = re.compile(r"(edge|row|link)?(id|index|idx|no|number|key)?|unnamed0")
NODE_COLUMN = re.compile(r"(node|worker|server|machine|host)s?(id|name|no|number)?")
MESSAGE_COLUMN = re.compile(r"mess|msg|hold|held|data|stor|item|file|content")
CAPACITY_COLUMN = re.compile(r"capacity|slots")
TOTAL = re.compile(r"(grand)?totals?|sum|count")
GAP = re.compile(r"NA|N/A|n/a|NaN|nan|null|NULL|None|#N/A|\\N")
TICKS = {"x": 1, "true": 1, "yes": 1, "": 0, "-": 0, "false": 0, "no": 0}


def name_key(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name[:40].lower())


def matches(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(name_key(name)))


def columns_named(pattern: re.Pattern[str], names: list[str]) -> list[int]:
    return [column for column, name in enumerate(names) if matches(pattern, name)]


def named_ends(names: list[str]) -> list[int]:
    """The columns of an edge's two ends, where a header names them beyond doubt."""
    sources = columns_named(_SOURCE, names)
    targets = columns_named(_TARGET, names)
    return sources + targets if len(sources) == len(targets) == 1 else []


def stem(name: str) -> str:
    """What the names of a series share: `input` of input1 and input2, or of input_a and input_b."""
    return name_key(re.sub(r"[0-9]+$|(?<![^\W_])[A-Za-z]$|(?<=[a-z])[A-Z]$", "", name[:40]))
