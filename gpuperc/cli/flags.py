"""A short way to declare a flag that takes a value."""

from typing import Any

import typer


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)
