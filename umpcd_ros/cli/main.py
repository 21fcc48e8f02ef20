"""The list of subcommands. Each imports its heavy dependencies only when it runs."""

import sys

import typer

from umpcd_ros.errors import InputError

app = typer.Typer(
    help="LiDAR boat detection with per-object uncertainty.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app(prog_name="umpcd")
    except (InputError, OSError) as error:
        print("umpcd:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(2)
