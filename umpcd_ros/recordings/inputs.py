"""Opens whatever is named on a command line."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from umpcd_ros.errors import InputError
from umpcd_ros.recordings import capture, point_files
from umpcd_ros.recordings.bag import Bag
from umpcd_ros.recordings.recording import Part, Recording, Selection
from umpcd_ros.recordings.storage.splits import group_splits, is_bag_file, missing_splits

_KNOWN = (
    "a bag (.bag, .db3, .mcap), a capture (.pcap, .pcapng) "
    f"or a point file ({', '.join(point_files.SUFFIXES)})"
)


def open_recording(paths: Sequence[Path], selection: Selection | None = None) -> Recording:
    """Each folder is a part; so is each bag, each capture and each run of point files."""
    selection = selection or Selection()
    parts: list[Part] = []
    files = [path for path in (selection.metadata, selection.poses) if path]
    named = [path.parent if path.name == "metadata.yaml" else path for path in paths]
    for is_folder, run in groupby(named, key=Path.is_dir):
        if not is_folder:
            listed = list(run)
            parts += _parts(listed, selection)
            files += listed
            continue
        for folder in run:
            listed = _recorded_files(folder)
            parts += _parts(listed, selection)
            files += [*listed, folder / "metadata.yaml"]
            parts[-1].damage += [f"{folder}: {name} is missing" for name in missing_splits(folder)]
    if selection.poses and [type(part) for part in parts] != [point_files.PointFiles]:
        raise InputError("--poses goes with one run of point files; a bag's poses come from its TF")
    return Recording(parts, files + [path for part in parts for path in part.side_files])


def kind_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in point_files.SUFFIXES:
        return "point files"
    return "captures" if suffix in capture.SUFFIXES else "bags" if is_bag_file(path) else ""


def _recorded_files(folder: Path) -> list[Path]:
    files = list(filter(kind_of, point_files.list_files(folder)))
    kinds = sorted(set(map(kind_of, files)))
    if not kinds:
        raise InputError(f"{folder}: nothing directly in this folder is {_KNOWN}")
    if len(kinds) > 1:
        raise InputError(f"{folder}: holds both {' and '.join(kinds)}; name the files to read")
    [(stem, count)] = Counter(path.stem for path in files).most_common(1)
    if count > 1 and kinds == ["point files"]:
        raise InputError(f"{folder}: holds {stem} in several formats; name one kind, as in *.pcd")
    # An unpacked split beside its compressed original is the same data.
    there = set(files)
    return [path for path in files if path.suffix != ".zstd" or path.with_suffix("") not in there]


def _parts(files: Sequence[Path], selection: Selection) -> Iterator[Part]:
    for path in files:
        if not path.is_file():
            raise InputError(f"{path}: no such file or folder")
        if not kind_of(path):
            raise InputError(f"{path}: not {_KNOWN}")
    for kind, run in groupby(files, key=kind_of):
        if kind == "point files":
            yield point_files.PointFiles(list(run), selection)
        elif kind == "bags":
            for splits in group_splits(list(run)):
                with _naming(splits[0].path):
                    yield Bag(splits, selection)
        else:
            for path in run:
                with _naming(path):
                    yield capture.Capture(path, selection)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
