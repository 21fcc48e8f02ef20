"""The list of subcommands. Each imports its heavy dependencies only when it runs."""

import sys

import typer

from umpcd_ros.cli.bench import bench
from umpcd_ros.cli.calibrate import calibrate
from umpcd_ros.cli.dataset import dataset
from umpcd_ros.cli.detect import detect
from umpcd_ros.cli.doctor import doctor
from umpcd_ros.cli.evaluate import evaluate
from umpcd_ros.cli.export import export
from umpcd_ros.cli.label import label
from umpcd_ros.cli.play import play
from umpcd_ros.cli.report import report
from umpcd_ros.cli.simulate import simulate
from umpcd_ros.cli.train import train
from umpcd_ros.errors import InputError

app = typer.Typer(
    help="LiDAR boat detection with per-object uncertainty.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(detect)
app.command()(play)
app.command()(report)
app.command()(label)
app.command()(simulate)
app.command()(train)
app.command()(evaluate)
app.command()(calibrate)
app.command()(export)
app.command()(bench)
app.command()(doctor)
app.add_typer(dataset, name="dataset")


def main() -> None:
    try:
        app(prog_name="umpcd")
    except (InputError, OSError) as error:
        print("umpcd:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(2)
