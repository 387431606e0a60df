"""One assignment, parsed once for release, grading, marking, feedback, the demo and the site."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import cached_property
from itertools import product
from pathlib import Path

from course import datasets
from course.datasets.own import DATA_FOLDER, credit_file
from course.errors import CourseError
from course.instructor.assignment import gate
from course.instructor.assignment.generated import generated
from course.instructor.assignment.held_out import PrivateFiles, is_private
from course.instructor.assignment.points import fill_points, refuse_other_points
from course.instructor.assignment.private import Regions
from course.instructor.assignment.questions import CheckedQuestion, is_notes, read_questions
from course.instructor.config import SETTINGS_FILE
from course.instructor.config.folder import CourseFolder
from course.instructor.config.spelling import suggestion
from course.notebook.cells import Cell, Notebook, Unreadable, read_notebook
from course.notebook.names import Names, read_names
from course.notebook.outline import POSITIONAL_ID, Outline
from course.verdict import Waiver

LECTURES = "lectures"
# A file among the lectures, which the site and the students' README link to.
GLOSSARY = "glossary.md"


class Assignment:
    """Reading one is quick. `outlines` and `handout` may have to run nbgrader's generation."""

    def __init__(
        self, folder: CourseFolder, name: str, written: dict[str, Notebook], files: dict[str, Path]
    ) -> None:
        self.folder, self.name, self.written = folder, name, written
        self.files = {name: path for name, path in files.items() if not is_private(name)}
        self.regions = Regions(folder)
        # By notebook: the source without the author's notes.
        self.sources: dict[str, Notebook] = {}
        self.source_outlines: dict[str, Outline] = {}
        self.questions: list[CheckedQuestion] = []
        for stem, notebook in written.items():
            with self._blaming(stem):
                kept = [cell for cell in notebook.cells if not is_notes(cell)]
                self.sources[stem] = Notebook(fill_points(kept, self.regions), notebook.metadata)
                self.source_outlines[stem] = outline = Outline(stem, self.sources[stem])
                if name != LECTURES:
                    self.questions += read_questions(outline, notebook.cells, self.regions)
        for id, uses in Counter(question.id for question in self.questions).items():
            if uses > 1:
                raise CourseError(f"Two test cells of {name} have the id {id}. Rename one.")
        ids = {(each.notebook, each.id) for each in self.questions}
        tests = [c for stem, each in written.items() for c in each.cells if (stem, c.name) in ids]
        private = {name: path for name, path in files.items() if is_private(name)}
        self.private = PrivateFiles(private, tests, self.regions)

    @cached_property
    def digest(self) -> str:
        """Changes with anything in the source that could change a score."""
        cells = {
            stem: [(cell.kind, cell.source, cell.name, _marks(cell)) for cell in notebook.cells]
            for stem, notebook in self.written.items()
        }
        content = hashlib.sha256(json.dumps([cells, vars(self.regions)]).encode())
        for name, path in (self.files | self.private.files).items():
            with path.open("rb") as file:
                content.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        return content.hexdigest()

    @cached_property
    def waivers(self) -> dict[str, Waiver]:
        """By question id."""
        ids = [each.id for outline in self.source_outlines.values() for each in outline.questions]
        waivers: dict[str, Waiver] = {}
        for waiver in Waiver if ids else ():
            for id in self.folder.table(heading := waiver.name.lower()).get(self.name, []):
                place = f"{SETTINGS_FILE}: [{heading}] names '{id}', which"
                if id not in ids:
                    raise CourseError(
                        f"{place} is no question of {self.name}.{suggestion(id, ids)}"
                    )
                if waivers.setdefault(id, waiver) is not waiver:
                    raise CourseError(f"{place} is under [full_marks] too. Keep one.")
        return waivers

    @cached_property
    def solutions(self) -> dict[str, dict[str, str]]:
        """By notebook, then by nbgrader id: the author's text of each answer cell."""
        return {
            stem: {c.name: self.regions.solved(c.source) for c in notebook.cells if c.is_solution}
            for stem, notebook in self.sources.items()
        }

    @cached_property
    def code(self) -> list[Names]:
        cells = (cell for notebook in self.sources.values() for cell in notebook.cells)
        return [read_names(cell.source) for cell in cells if cell.kind == "code"]

    @cached_property
    def named_data(self) -> list[str]:
        """The data sets that its code plainly asks for. A run of it may show more."""
        calls = {call for names in self.code for call in names.calls}
        asked = {first for function, first in calls if function in ("load", "path", "data")}
        return sorted(asked & {*datasets.NAMES, *self.own_data})

    @cached_property
    def own_data(self) -> dict[str, Path]:
        """The instructor's own data sets that its code names. Its runs can read no others."""
        quotes = {quote for names in self.code for quote in names.quotes}
        own = {x: path for x, path in datasets.own_files(self.folder.root).items() if x in quotes}
        if taken := own.keys() & set(datasets.NAMES):
            raise CourseError(
                f"{own[min(taken)]} has the name of a data set that comes with the course, which "
                "would be loaded in its place. Rename the file."
            )
        return own

    @property
    def editable(self) -> list[str]:
        """The source's files of which a student's own copy is the one that is graded."""
        return self.folder.option("Autograde", "exclude_overwriting", {}).get(self.name, [])

    def refuse_if_ungradable(self) -> None:
        outlines = self.source_outlines.values()
        if self.name == LECTURES:
            raise CourseError("The lectures are not graded. Name a homework.")
        if not any(outline.questions for outline in outlines):
            raise CourseError(
                f"No cell of {self.name} carries points. Mark its tests with nbgrader's toolbar."
            )
        for outline in outlines:
            language = outline.metadata.get("kernelspec", {}).get("language", "python")
            if not language.casefold().startswith("python"):
                raise CourseError(
                    f"{outline.stem}.ipynb is in {language}, and `course grade` runs only Python. "
                    "Grade it with nbgrader, in a course folder of its own."
                )

    def data_files(self, used: Iterable[str] = ()) -> dict[str, Path]:
        """The own data sets that it loads, and their credits, once they have passed the gate."""
        files = [path for name, path in self.own_data.items() if name in (*self.named_data, *used)]
        passed = {
            f"{DATA_FOLDER}/{x.name}": x for x in (*files, *filter(None, map(credit_file, files)))
        }
        for name, path in passed.items():
            if name not in self.folder.settings.public and (
                objection := self._objection(name, path)
            ):
                raise CourseError(
                    f"{name} {objection}, so nothing was handed out. Students get the data sets "
                    f'that a notebook loads. If it is for them, add public = ["{name}"] at the top '
                    "of course.toml."
                )
        return passed

    @cached_property
    def outlines(self) -> dict[str, Outline]:
        """With the stubs that students were given, to match their cells against."""
        return {stem: Outline(stem, *versions) for stem, versions in self._generated.items()}

    @cached_property
    def handout(self) -> gate.Handout:
        """All that students may get of this assignment."""
        # Its data sets leave by another way, but an author should hear of an objection now.
        self.data_files()
        self.private.views  # noqa: B018
        notebooks = {}
        for stem, (_, released) in self._generated.items():
            with self._blaming(stem):
                refuse_other_points(self.sources[stem].cells, self.regions)
                self._inspector.refuse_copies(self.written[stem])
                notebooks[stem] = gate.pass_notebook(self.sources[stem], released, self.regions)
        return gate.Handout(notebooks, *self._passed_files())

    @cached_property
    def run_files(self) -> dict[str, Path]:
        """What lies beside a notebook when it runs: what students get, or the code names."""
        self.private.refuse_opening({quote for names in self.code for quote in names.quotes})
        quoted = " ".join(quote for names in self.code for quote in names.quotes)
        quoted += " ".join(name for names in self.code for name in names.imports)
        return self.private.write_views() | {
            name: path
            for name, path in self.files.items()
            if Path(name).stem in quoted or not (gate.is_hidden(name) or self._objections[name])
        }

    def _passed_files(self) -> tuple[dict[str, Path], list[str]]:
        for name, objection in self._objections.items():
            if objection:
                raise CourseError(
                    f"{self._place(name)} {objection}, so nothing was handed out. Move it out of "
                    f'that folder, or if it is for students, add public = ["{self.name}/{name}"] '
                    "at the top of course.toml."
                )
        passed = {name: self.files[name] for name in self._objections}
        return passed, sorted(self.files.keys() - passed.keys())

    @cached_property
    def _objections(self) -> dict[str, str]:
        """For each file that is not simply withheld, why it may not leave, if it may not."""
        public = {
            name for name in self.files if f"{self.name}/{name}" in self.folder.settings.public
        }
        return {
            name: "" if name in public else self._objection(name, path)
            for name, path in self.files.items()
            if name in public or not gate.is_hidden(name)
        }

    def _objection(self, name: str, path: Path) -> str:
        if original := self.private.original_of(path):
            return f"is a copy of {original}"
        return self._inspector.objection(name, path)

    @cached_property
    def _inspector(self) -> gate.Inspector:
        return gate.Inspector(self.written, self.regions)

    @cached_property
    def _generated(self) -> dict[str, tuple[Notebook, Notebook]]:
        versions = {}
        for stem, source in self.sources.items():
            with self._blaming(stem):
                versions[stem] = generated(self.folder, self.name, stem, source)
        return versions

    def _place(self, file: str) -> str:
        return f"{self.folder.step('source').name}/{self.name}/{file}"

    @contextmanager
    def _blaming(self, stem: str) -> Iterator[None]:
        """nbgrader refuses a notebook with exceptions of any class."""
        try:
            yield
        except Exception as error:
            cause = getattr(error, "message", error)
            raise CourseError(f"{self._place(f'{stem}.ipynb')}: {cause}") from error


def read_assignment(folder: CourseFolder, name: str, only: list[Path] | None = None) -> Assignment:
    header, footer = (
        _read(folder.root / path, f"{end}-").cells
        if (path := folder.option("IncludeHeaderFooter", end, ""))
        else []
        for end in ("header", "footer")
    )
    notebooks = {}
    for path in only or folder.notebooks(name):
        own = _read(path, taken={cell.id for cell in header + footer})
        notebooks[path.stem] = Notebook([*header, *own.cells, *footer], own.metadata)

    # nbgrader's own search ignores nothing, notebooks included, in a path that has brackets.
    source, patterns = (
        folder.path("source", name),
        [*folder.ignored, "*.ipynb", ".ipynb_checkpoints"],
    )
    found = {path.relative_to(source): path for path in sorted(source.rglob("*"))}
    files = {
        relative.as_posix(): path
        for relative, path in found.items()
        if path.is_file() and not any(fnmatch(*pair) for pair in product(relative.parts, patterns))
    }
    return Assignment(folder, name, notebooks, files)


def _read(path: Path, prefix: str = "", taken: set[str] | None = None) -> Notebook:
    try:
        notebook = read_notebook(path.read_bytes())
    except Unreadable as error:
        raise CourseError(f"{path} {error}. Restore an earlier version of it.") from None
    taken = taken or set()
    for number, cell in enumerate(notebook.cells):
        # nbformat would make up a random id, and the release would differ each time.
        if not cell.id or cell.id in taken:
            cell.id = f"{POSITIONAL_ID}{prefix}{number}"
        taken.add(cell.id)
    return notebook


def _marks(cell: Cell) -> list[object]:
    return [cell.points, cell.is_solution, cell.is_locked, cell.metadata.get("tags")]
