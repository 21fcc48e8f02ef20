"""What every plot starts from. Matplotlib is an extra, so it is imported only when one is drawn."""

from typing import TYPE_CHECKING

from umpcd_ros.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def require_plots() -> None:
    """Call it before the long work that a plot would follow."""
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"pictures need more packages ({error}): pip install '.[plots]'"
        ) from error


def figure(width: float, height: float) -> "Figure":
    """Inches, at 100 pixels each."""
    require_plots()
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=100, layout="constrained")


def plain(text: str) -> str:
    """Matplotlib reads `$` as the start of a formula, and hides a label that starts with `_`."""
    return " " * text.startswith("_") + text.replace("$", r"\$")
