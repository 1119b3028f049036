"""Makes the command's flags from the options' declarations, and shows them in groups."""

from collections.abc import Collection, Mapping
from typing import Any

import click

from apriori_kit.algorithms.registry import ALGORITHMS
from apriori_kit.engines.registry import ENGINES
from apriori_kit.options.declaring import Declaration
from apriori_kit.options.naming import flag_of
from apriori_kit.output.formats import FORMATS

INPUT, FIND, RUN, OUTPUT = "Input", "What to find", "How to run", "Output"


class Flag(click.Option):
    """An option that the help shows under a heading."""

    def __init__(self, heading: str, *names: str, **attributes: Any) -> None:
        super().__init__(names, **attributes)
        self.heading = heading


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading in (INPUT, FIND, RUN, OUTPUT):
            params = [p for p in self.get_params(ctx) if getattr(p, "heading", OUTPUT) == heading]
            options = (param for param in params if isinstance(param, click.Option))
            if lines := [line for each in options if (line := each.get_help_record(ctx))]:
                with formatter.section(heading):
                    formatter.write_dl(lines, col_max=24)


def flags(
    heading: str, options: Mapping[str, Declaration], only: Collection[str] | None = None
) -> list[click.Parameter]:
    return [
        _flag(heading, name, each) for name, each in options.items() if name in (only or options)
    ]


def output_flags() -> list[click.Parameter]:
    return [
        Flag(
            OUTPUT,
            "-o",
            "--output",
            metavar="FILE",
            help=f"Write every row to this file. Its extension picks the format: "
            f"{', '.join(FORMATS)}.",
        ),
        Flag(
            OUTPUT, "--record", metavar="FILE", help="Write the run record to this file, as JSON."
        ),
    ]


def _flag(heading: str, name: str, declared: Declaration) -> Flag:
    """A flag that is not given has the value None, so that the option's own default holds."""
    help = declared.description()
    if name == "algorithm":
        help += f" The built-in ones are {', '.join(ALGORITHMS)}."
    if declared.is_repeatable:
        help += " Repeat the flag to give several."
    choices = ENGINES if name == "engine" else declared.choices
    return Flag(
        heading,
        f"{flag_of(name)}/{flag_of(f'no_{name}')}" if declared.has_opposite else flag_of(name),
        type=click.Choice(choices, case_sensitive=False) if choices else declared.parse,
        is_flag=declared.parse is bool or None,
        multiple=declared.is_repeatable,
        callback=lambda _context, _flag, value: None if value == () else value,
        metavar=declared.metavar,
        **({"default": None} if declared.has_opposite else {}),
        help=help,
    )
