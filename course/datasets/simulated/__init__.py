"""Seeded stand-ins for the three downloaded data sets: the same columns and traps, no real row."""

from pathlib import Path

from course.datasets.catalogue import CATALOGUE
from course.datasets.lookup import SIMULATED_FOLDER


def simulate(root: Path) -> None:
    """Make every notebook under `root` use simulated data."""
    from course.datasets.simulated import avocado, paintings, wine

    folder = root / SIMULATED_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    for name, invent in [
        ("paintings", paintings.invent),
        ("avocado", avocado.invent),
        ("wine", wine.invent),
    ]:
        data_set = CATALOGUE[name]
        encoding = data_set.csv_options.get("encoding", "utf-8")
        invent().to_csv(folder / data_set.file, index=False, encoding=encoding, lineterminator="\n")
