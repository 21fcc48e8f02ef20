"""`umpcd doctor`."""

from umpcd_ros.cli.recording_options import Model
from umpcd_ros.errors import InputError


def doctor(model: Model = None) -> None:
    """Show the versions installed, then check and time each backend on a reference sweep."""
    from umpcd_ros.benchmarking.machine import describe_machine
    from umpcd_ros.runtime.backends.choice import Automatic
    from umpcd_ros.runtime.backends.opening import NAMES, Opener
    from umpcd_ros.runtime.folder import ModelFolder

    for name, text in describe_machine().items():
        print(f"{name:<13}{text}", flush=True)
    opener = Opener(ModelFolder.open(model or "edge"))
    print(f"{'model':<13}{opener.folder.path}\n")
    for name in NAMES:
        try:
            backend = opener.named(name)
        except InputError as error:
            print(f"{name:<13}unusable: {str(error).removeprefix(f'backend {name}: ')}", flush=True)
            continue
        print(
            f"{name:<13}{1e3 * opener.seconds(backend):.1f} ms a sweep; self-check passed, off by "
            f"{backend.check(opener.reference):.2%} of {backend.tolerance:.0%} allowed; "
            f"{backend.description}",
            flush=True,
        )
    choice = Automatic(opener)
    choice.settle()
    print(f"{'auto':<13}takes {choice.backend.name}: {choice.reason}")
    if choice.warning:
        raise SystemExit(1)
