"""The entries of `umpcd evaluate`, laid out as U-MPCD and SeePerSea print their tables."""

from collections.abc import Iterator, Sequence

from rich.table import Table

from umpcd_ros.datasets.printing import cell, table
from umpcd_ros.evaluation.accuracy import AP_KEYS, Figures
from umpcd_ros.evaluation.matching import Overlap
from umpcd_ros.uncertainty.measures import MEASURES

_DISTANCES = {
    "0-10": "Dist ≤ 10",
    "10-20": "10 < Dist ≤ 20",
    "20-30": "20 < Dist ≤ 30",
    ">30": "Dist > 30",
}


def paper_tables(entries: Sequence[Figures], overlap: Overlap, iou: str) -> Iterator[Table]:
    ap = (AP_KEYS[overlap], iou)
    by = f"{overlap.upper()} IoU {iou}"
    yield _by_class(f"U-MPCD Tables III, VII and VIII: AP (%) at {by}", entries, ap)
    yield _by_distance(f"U-MPCD Table IV: AP (%) by distance at {by}", entries, ap)
    yield _uncertainty(f"U-MPCD Table V: mAP at {by}, sharpness and calibration", entries, ap)
    for entry in entries:
        yield _measures(f"U-MPCD Table VI: {entry['model']}, AP at {by}", entry, ap)
    if "ship" in entries[0]["by_class"]:
        yield _ships(entries)


def _by_class(title: str, entries: Sequence[Figures], ap: tuple[str, str]) -> Table:
    classes = entries[0]["by_class"]
    rows = (
        [
            entry["model"],
            *(cell(entry, ".2f", "by_class", name, *ap) for name in classes),
            cell(entry, ".2f", "mean_over_classes", *ap),
            cell(entry, ".2f", "hz"),
        ]
        for entry in entries
    )
    counted = [f"{_spoken(name)}\n({figures['count']})" for name, figures in classes.items()]
    return table(title, ["Model", *counted, "mAP\n(%)", "Inference\nSpeed (Hz)"], rows)


def _by_distance(title: str, entries: Sequence[Figures], ap: tuple[str, str]) -> Table:
    rows = (
        [
            *names,
            cell(entries[0], "d", *keys, "count"),
            *(cell(e, ".2f", *keys, *ap) for e in entries),
        ]
        for names, keys in _class_rows(entries[0])
    )
    models = [entry["model"] for entry in entries]
    return table(title, ["Class", "Distance Range (m)", "Sample Counts", *models], rows, left=2)


def _uncertainty(title: str, entries: Sequence[Figures], ap: tuple[str, str]) -> Table:
    scores = ("class_nll", "brier", "box_nll", "energy")
    rows = (
        [
            entry["model"],
            cell(entry, ".2f", "mean_over_classes", *ap),
            *(cell(entry, ".3f", "sharpness", "true", key) for key in scores),
            *(cell(entry, ".3f", "calibration", key) for key in ("mce", "ace")),
            cell(entry, ".2f", "hz"),
            cell(entry, "d", "calibration", "count"),
        ]
        for entry in entries
    )
    headings = ["CLS\nNLL", "CLS\nBS", "REG\nNLL", "REG\nES", "CLS\nMCE", "REG\nACE"]
    return table(title, ["Model", "mAP\n(%)", *headings, "Speed\n(Hz)", "Samples"], rows)


def _measures(title: str, entry: Figures, ap: tuple[str, str]) -> Table:
    rows = (
        [
            *names,
            cell(entry, ".2f", *keys, *ap),
            cell(entry, "d", *keys, "count"),
            *(cell(entry, ".4f", *keys, measure) for measure in MEASURES),
        ]
        for names, keys in _class_rows(entry)
    )
    headings = ["Class", "Distance\nRange (m)", "AP\n(%)", "Samples\nCount"]
    return table(title, [*headings, *map(str.upper, MEASURES)], rows, left=2)


def _ships(entries: Sequence[Figures]) -> Table:
    columns = [(overlap, iou) for overlap in AP_KEYS for iou in ("0.7", "0.5")]
    rows = (
        [
            entry["model"],
            "LiDAR-only",
            *(cell(entry, ".2f", "by_class", "ship", AP_KEYS[kind], iou) for kind, iou in columns),
        ]
        for entry in entries
    )
    headings = [f"{overlap.upper()} AP ({iou})" for overlap, iou in columns]
    title = f"SeePerSea Table III: {entries[0]['by_class']['ship']['count']} ships"
    return table(title, ["Model", "Modality", *headings], rows, left=2)


def _class_rows(entry: Figures) -> Iterator[tuple[list[str], tuple[str, ...]]]:
    for name in entry["by_class"]:
        for index, (key, distance) in enumerate(_DISTANCES.items()):
            yield ["" if index else _spoken(name), distance], ("by_class", name, "by_range", key)


def _spoken(name: str) -> str:
    return name.replace("_", " ")
