"""The flags that say how to read a workload file, shared by the commands that take one."""

from typing import Annotated

import typer

_PANEL = "Reading a workload file"

Inputs = Annotated[
    str | None,
    typer.Option(
        metavar="D|all",
        help="Inputs of a function: of disjoint, or the first D columns of a file, or all of each row.",
        rich_help_panel=_PANEL,
    ),
]
Header = Annotated[
    str | None,
    typer.Option(
        metavar="N",
        help="How many rows above the data are titles or column names. Comments do not count.",
        rich_help_panel=_PANEL,
    ),
]
Columns = Annotated[
    str | None,
    typer.Option(
        metavar="I,J", help="The columns that hold the ids, counted from 1.", rich_help_panel=_PANEL
    ),
]
Layout = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="edges: a row is one function. adjacency: a row is a vertex and its neighbours. matrix: an "
        "adjacency matrix. incidence: a table of rows against columns. columns: a column is one function.",
        rich_help_panel=_PANEL,
    ),
]
Bipartite = Annotated[
    bool | None,
    typer.Option(
        "--bipartite",
        help="Each column has ids of its own, as the two tables of a join do.",
        rich_help_panel=_PANEL,
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The encoding of the input files if it is not UTF-8, such as cp1252 or utf-16.",
        rich_help_panel=_PANEL,
    ),
]
Comments = Annotated[
    str | None,
    typer.Option(
        metavar="skip|read",
        help="Whether a line such as `#red,#blue` is a comment to skip or a row to read.",
        rich_help_panel=_PANEL,
    ),
]
