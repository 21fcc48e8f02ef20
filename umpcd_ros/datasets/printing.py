"""Tables for the terminal."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text


def table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1
) -> Table:
    """`Text`, because Rich would take brackets in a user's names for markup."""
    made = Table(title=Text(title), title_justify="left", box=box.SIMPLE_HEAD, min_width=60)
    for index, heading in enumerate(headings):
        made.add_column(Text(heading), justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        made.add_row(*map(Text, row))
    return made


def cell(figures: Any, form: str, *keys: str) -> str:
    """The form `%` gives a share in per cent."""
    for key in keys:
        figures = figures.get(key, {})
    if figures == {} or math.isnan(figures):
        return "NA"
    return f"{100 * figures:.1f}" if form == "%" else format(figures, form)
