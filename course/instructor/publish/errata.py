"""A published notebook is never rewritten, since students work in it. Corrections go beside it."""

import json

import nbformat
from nbformat import NotebookNode

from course.checks.key import FINGERPRINT_FILE
from course.instructor.publish.repository import Repository
from course.instructor.release.fingerprint import ERRATA_FILE


def keep_published(
    unit: str, files: dict[str, bytes], repository: Repository
) -> tuple[dict[str, bytes], list[str]]:
    """One assignment's files with changes turned into errata, and the notebooks that changed."""
    files = dict(files)
    notes: dict[str, str] = {}
    handed_out: dict[str, set[str]] = {}
    for name in [name for name in files if name.endswith(".ipynb")]:
        if (old := repository.read(f"{unit}/{name}")) is None:
            continue
        old_cells, new_cells = _cells(old), _cells(files[name])
        files[name] = old
        handed_out[name] = set(old_cells)
        if note := _differences(old_cells, new_cells):
            notes[name] = note
    if not notes:
        return files, []

    page = files.get(ERRATA_FILE, b"# Errata\n").decode()
    page += "".join(f"\n## Changes to {name}\n\n{note}" for name, note in notes.items())
    files[ERRATA_FILE] = page.encode()
    if FINGERPRINT_FILE in files:
        fingerprint = json.loads(files[FINGERPRINT_FILE])
        # `course check` must not report a cell as deleted when students were never given it.
        for name, ids in fingerprint["cells"].items():
            fingerprint["cells"][name] = [id for id in ids if id in handed_out.get(name, ids)]
        fingerprint["errata"].append(
            f"Some cells have changed since the notebook was handed out. Read {ERRATA_FILE}."
        )
        files[FINGERPRINT_FILE] = json.dumps(fingerprint, indent=1).encode()
    return files, list(notes)


def _cells(content: bytes) -> dict[str, NotebookNode]:
    return {cell.id: cell for cell in nbformat.reads(content.decode(), as_version=4).cells}


def _differences(old: dict[str, NotebookNode], new: dict[str, NotebookNode]) -> str:
    parts = []
    numbers = {id: number for number, id in enumerate(old, start=1)}
    place = "at the top"
    for id, cell in new.items():
        text = f"````python\n{cell.source}\n````" if cell.cell_type == "code" else cell.source
        if id not in old:
            parts.append(f"**Add this cell {place}:**\n\n{text}\n")
        elif cell.source != old[id].source:
            parts.append(f"**Cell {numbers[id]} (`{id}`) now reads:**\n\n{text}\n")
        place = f"after cell {numbers[id]} (`{id}`)" if id in old else "after that"
    parts += [
        f"**Cell {numbers[id]} (`{id}`) no longer applies.**\n" for id in old if id not in new
    ]
    return "\n---\n\n".join(parts)
