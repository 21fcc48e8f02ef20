"""Where the files that ship beside the code are: `models`, `config` and `msg`."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# pip and colcon copy them into the package; a checkout keeps them at its top.
SHIPPED = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent
