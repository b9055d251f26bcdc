"""The command line. Subcommand NAME is the function NAME in NAME.py, which only parses and prints."""

import gc
import io
import os
import re
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn, TextIO

import typer

from .. import __version__
from ..errors import GpupercError
from ..terminal import note
from .help_groups import GroupedHelp
from .run import with_critical_value

SUBCOMMANDS: list[str] = [
    "run",
    "show",
    "combine",
    "analyze",
    "plan",
    "solve",
    "bench",
    "check",
]

# Newer releases of typer carry their own copy of click, and none exports this class.
_UsageError: type[Exception] = typer.BadParameter.__bases__[0]

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Measure when flexible function assignment needs no data shuffle, and what one costs."""
    if version or context.invoked_subcommand is None:
        print(f"gpuperc {__version__}" if version else context.get_help())
        raise typer.Exit


for _name in SUBCOMMANDS:
    _function = getattr(import_module(f".{_name}", __name__), _name)
    # Left to itself, click would cut the description off at the end of its first line.
    _summary = " ".join(_function.__doc__.split("\n\n")[0].split())
    app.command(_name, cls=GroupedHelp, short_help=_summary)(_function)


def execute(arguments: Sequence[object]) -> int:
    """Runs one command line in this process, and returns its exit status."""
    # click would read -o=out.h5 as a file named =out.h5.
    words = [re.sub(r"^(-[A-Za-z])=(?=.)", r"\1", str(argument)) for argument in arguments]
    if words[:1] == ["run"]:
        words = with_critical_value(words)
    try:
        return app(words, prog_name="gpuperc", standalone_mode=False) or 0
    except _UsageError as error:
        return _fail(error.format_message(), 2)  # type: ignore[attr-defined]
    except GpupercError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError as error:
        return _fail(f"out of memory: {error}" if str(error) else "out of memory")
    except (KeyboardInterrupt, typer.Abort):
        return 130


def main() -> NoReturn:
    # Searching the libraries' objects for garbage, as they load and at exit, is a fifth of a short command.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # it may not be UTF-8
    status = execute(sys.argv[1:])
    gc.freeze()
    if (error := _flush(sys.stdout)) and not status:
        status = 1 if isinstance(error, BrokenPipeError) else _fail(f"standard output: {error.strerror}")
    _flush(sys.stderr)
    if status and threading.active_count() > 1:
        # A trial in flight cannot be interrupted, and Python cannot shut down safely around it.
        os._exit(status)
    sys.exit(status)


def _flush(stream: TextIO | None) -> OSError | None:
    """Text that cannot be written is dropped, or Python would try again at exit and give status 120."""
    if stream is not None:
        try:
            stream.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            return error
    return None


def _fail(message: str, status: int = 1) -> int:
    note(f"error: {' '.join(message.splitlines())}", "red")
    return status
