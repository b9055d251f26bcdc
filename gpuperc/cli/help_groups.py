"""A command whose help lists its flags in groups."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand


class GroupedHelp(TyperCommand):
    """typer's own panels would read brackets in the help as markup, and cut long cells short."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                name, meaning = record
                if parameter.param_type_name == "argument":
                    groups["Arguments"].append((parameter.metavar or name, meaning))
                else:
                    groups[getattr(parameter, "rich_help_panel", None) or "Options"].append((name, meaning))
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)
