"""What lets a notebook work alone: its first cell, and the bundle that this cell downloads."""

import io
import json
import zipfile

from course.instructor.publish.address import Address
from course.instructor.publish.scaffold import TEMPLATES
from course.notebook import BUNDLES_FOLDER, first_cell
from course.notebook.cells import Cell, as_saved, joined, read_notebook
from course.notebook.names import read_names
from course.selfcheck.libraries import ON_DEMAND

# Copies of the published notebooks whose own first cell is absent, or has another address.
# The folder is hidden, so that neither JupyterLab nor `course collect` finds a second notebook.
COPIES_FOLDER = ".standalone"
_ID = "fetch-the-course"
# JupyterLab and Colab each have their own way to fold a cell.
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}


def with_first_cell(content: bytes, unit: str, address: Address) -> bytes:
    code = (cell.source for cell in read_notebook(content).cells if cell.kind == "code")
    imported = {name.partition(".")[0] for each in code for name in read_names(each).imports}
    source = TEMPLATES.get_template("first_cell.py.jinja").render(
        names=first_cell,
        bundles=BUNDLES_FOLDER,
        unit=ascii(unit),
        addresses=_addresses(unit, address),
        libraries=ascii(sorted(imported & set(ON_DEMAND))),
    )
    notebook = json.loads(content)
    first = Cell("code", "", _ID, _FOLDED).to_json() | {"source": source.strip().splitlines(True)}
    notebook["cells"] = [first, *(each for each in notebook["cells"] if each.get("id") != _ID)]
    return as_saved(notebook)


def fetches_from(content: bytes, unit: str, address: Address) -> bool:
    own = [joined(x["source"]) for x in json.loads(content)["cells"] if x.get("id") == _ID]
    return any(f"addresses={_addresses(unit, address)}" in source for source in own)


def bundle(files: dict[str, bytes]) -> bytes:
    """A zip without dates, so that the same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _addresses(unit: str, address: Address) -> str:
    return ascii(address.places(f"{BUNDLES_FOLDER}/{unit}.zip"))
