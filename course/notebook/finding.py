"""Picks, by content, the file that a student meant for each of the assignment's notebooks."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from course.notebook.cells import Cell, Unreadable, is_notebook, lines_of, read_notebook
from course.notebook.outline import Outline

# A file is another notebook if it has less than this share of the best file's likeness.
_RIVAL = 0.5


@dataclass
class Candidate:
    file: str
    outline: Outline
    # The share of the released notebook's lines that it holds.
    likeness: float
    recognised: bool
    # A digest of the lines that the student wrote. Empty if there are none.
    work: str

    @property
    def is_named(self) -> bool:
        return self.file == f"{self.outline.stem}.ipynb"


@dataclass
class Found:
    chosen: dict[str, Candidate] = field(default_factory=dict)
    # Whether work may be lost in a file that cannot be read.
    damaged: bool = False
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The last file read, which is nearly always the only one.
    cells: dict[str, list[Cell]] = field(default_factory=dict)


def find_notebooks(
    files: Mapping[str, Path], outlines: list[Outline], refused: dict[str, str]
) -> Found:
    """`refused` says why each of the student's other files may not be read."""
    found = Found()
    broken = {name: why for name, why in refused.items() if is_notebook(name)}
    candidates, empty = [], set()
    for name, path in files.items():
        if is_notebook(name):
            try:
                cells = read_notebook(path.read_bytes()).cells
                if not cells:
                    raise Unreadable("has no cells")
            except Unreadable as error:
                broken[name] = str(error)
                if str(error) in ("is empty", "has no cells"):
                    empty.add(name)
            else:
                found.cells = {name: cells}
                candidates.append(identify(name, cells, outlines))

    strays = [each for each in candidates if each.work]
    for outline in outlines:
        theirs = [each for each in candidates if each.outline is outline]
        theirs = [each for each in theirs if each.recognised] or theirs[: len(outlines) == 1]
        if theirs:
            found.chosen[outline.stem] = _choose(theirs, found)
    strays = [each for each in strays if each not in found.chosen.values()]

    lacking = [
        outline.stem
        for outline in outlines
        if outline.stem not in found.chosen or not found.chosen[outline.stem].work
    ]
    found.damaged = not found.chosen or bool(broken and lacking)
    # An empty notebook beside the work is litter, and hides nothing.
    broken = {name: why for name, why in broken.items() if found.damaged or name not in empty}
    for name, why in (refused | broken).items():
        if name in broken or not found.chosen:
            found.flags.append(f"{name} {why}.")
        else:
            found.flags.append(f"{name} {why}, so it was left out.")
    if not broken:
        absent = (outline.stem for outline in outlines if outline.stem not in found.chosen)
        found.flags += [f"No notebook was found for {stem}.ipynb." for stem in absent]
    if lacking and strays:
        found.flags.append(f"{strays[0].file} holds work, but is not this assignment's notebook.")
    return found


def identify(file: str, cells: list[Cell], outlines: list[Outline]) -> Candidate:
    lines = {line for cell in cells for line in lines_of(cell.source)}
    ids = {cell.name or cell.id for cell in cells}
    stem = PurePosixPath(file).name.casefold().partition(".ipynb")[0]

    def assess(outline: Outline) -> tuple[float, int, float, Outline]:
        shared = len(lines & outline.lines)
        likeness = shared / max(len(outline.lines), 1)
        has_ids = any(original.name in ids for original in outline.cells if original.name)
        evidence = likeness + 0.2 * (stem == outline.stem.casefold()) + 0.1 * has_ids
        return evidence, shared, likeness, outline

    evidence, _, likeness, outline = max(map(assess, outlines), key=lambda each: each[:2])
    written = "\n".join(
        cell.text for cell in cells if cell.text and cell.text not in outline.by_text
    )
    work = hashlib.sha256(written.encode()).hexdigest() if written else ""
    return Candidate(file, outline, likeness, evidence > 0, work)


def _choose(candidates: list[Candidate], found: Found) -> Candidate:
    best = max(each.likeness for each in candidates)
    rivals = [each for each in candidates if each.likeness >= best * _RIVAL or each.is_named]
    chosen = max(rivals, key=lambda each: (bool(each.work), each.is_named, each.likeness))
    if others := [each.file for each in rivals if each.work not in ("", chosen.work)]:
        found.flags.append(
            f"Several notebooks hold work: {chosen.file} was graded, and not {', '.join(others)}. "
            "Remove all but the right one from submitted/ and grade again."
        )
    elif blanks := [each.file for each in rivals if chosen.work and not each.work]:
        found.notes.append(f"{chosen.file} was graded, since {blanks[0]} is blank.")
    elif not chosen.is_named:
        found.notes.append(f"{chosen.file} was graded as {chosen.outline.stem}.ipynb.")
    return chosen
