"""One student's submission, from their files to the jobs to run, and from the runs to a score."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath

from course.checks.key import Key
from course.instructor.grade.autograded import render, write_folder
from course.instructor.grade.finding import find_notebooks
from course.instructor.grade.outline import Outline, Role
from course.instructor.grade.reading import read_cells
from course.instructor.grade.rebuild import Rebuilt, rebuild
from course.instructor.grade.scoring import score
from course.instructor.gradebook.outcome import Outcome
from course.instructor.gradebook.submitted import TIMESTAMP, Inventory
from course.instructor.sandbox.job import Code, Job, Run

# Formgrader serves autograded/, so of a student's other files only those that cannot run go there.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
# Below this share of the released lines, a notebook that earns nothing may be the wrong one.
_FAMILIAR = 0.5


class Submission:
    def __init__(
        self,
        outcome: Outcome,
        inventory: Inventory,
        outlines: list[Outline],
        given: dict[str, Path],
        editable: Collection[str],
    ) -> None:
        """`given` are the source's files, which replace the student's unless they are editable."""
        self.outcome = outcome
        self.found = found = find_notebooks(inventory, outlines, given)
        outcome.flags += found.flags
        outcome.notes += found.notes
        self.notebooks: dict[str, Rebuilt] = {}
        self.runs: dict[str, Run] = {}
        for outline in outlines:
            cells = []
            if chosen := found.chosen.get(outline.stem):
                cells = found.cells.get(chosen.file) or read_cells(inventory.files[chosen.file])
            self.notebooks[outline.stem] = rebuild(outline, cells)

        self.given = {
            name: path
            for name, path in given.items()
            if name not in editable or name not in inventory.files
        }
        taken = {*self.given, *(f"{stem}.ipynb" for stem in self.notebooks)}
        folders = {str(parent) for name in taken for parent in PurePosixPath(name).parents}
        self.own = {
            name: path
            for name, path in inventory.files.items()
            if name not in taken | folders
            and taken.isdisjoint(map(str, PurePosixPath(name).parents))
        }
        # Code may run or read a notebook by its name in the source.
        self.originals = {
            f"{stem}.ipynb": inventory.files[chosen.file] for stem, chosen in found.chosen.items()
        }

    def jobs(self) -> list[Job]:
        return [
            Job(
                f"{self.outcome.student}/{stem}",
                [
                    Code(piece.source, is_test=piece.role is Role.TEST)
                    for piece in self.notebooks[stem].pieces
                    if piece.runs
                ],
                self.own | self.originals | self.given,
            )
            for stem in self.found.chosen
        ]

    def finish(self, key: Key, target: Path) -> None:
        """Score the runs, and write the notebooks to the target."""
        outcome, notebooks = self.outcome, {}
        for stem, rebuilt in self.notebooks.items():
            runs = {}
            if run := self.runs.get(stem):
                running = [piece for piece in rebuilt.pieces if piece.runs]
                runs = dict(zip(running, run.cells, strict=True))
                outcome.notes += rebuilt.notes + run.notes
            score(outcome, rebuilt, runs, key)
            notebooks[f"{stem}.ipynb"] = render(
                rebuilt, runs, [q.result for q in outcome.questions]
            )
            self._doubt_identity(stem)
        shown = {
            name: path
            for name, path in self.own.items()
            if name == TIMESTAMP or name.casefold().endswith(_PICTURES)
        }
        write_folder(target, notebooks, shown | self.given)

    def _doubt_identity(self, stem: str) -> None:
        chosen = self.found.chosen.get(stem)
        results = [each.result for each in self.outcome.questions if each.result.notebook == stem]
        if chosen and chosen.likeness < _FAMILIAR and not any(each.points for each in results):
            self.outcome.flags.append(
                f"{chosen.file} has little of {stem}.ipynb's text. It may be another notebook."
            )
