"""The shape of a source notebook: what each cell is for, and which cells answer which question."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile

from course.notebook.cells import Cell, Notebook, lines_of

# A cell without an id gets one by its position, which shifts when a cell is added.
POSITIONAL_ID = "unnamed-"
# In the metadata of a student's cell: it belongs to a question that is no longer asked.
RETIRED = "course_retired"
PLACEHOLDER = re.compile(r"\b(your \w+|answer) here\b", re.IGNORECASE)
_HEADING = re.compile(r"^#{2,6} +(?:Question \w+[:.] *)?(.+?)(?: *\(\S+ points?\))? *$", re.M)


class Role(Enum):
    TEST = auto()
    LOCKED = auto()  # a set-up cell, a prompt or a task
    ANSWER = auto()
    GIVEN = auto()  # an ordinary cell, which a student may change or delete


@dataclass(eq=False)
class SourceCell:
    index: int
    role: Role
    id: str
    # Its nbgrader id, if it has one.
    name: str
    kind: str
    # What students were given, tidied.
    text: str
    # The cell with its hidden tests or mark scheme.
    master: Cell
    # The question that it stands with: a prompt, its answer and its tests move as one.
    section: int = 0

    @property
    def is_fixed(self) -> bool:
        return self.role in (Role.TEST, Role.LOCKED)


@dataclass(eq=False)
class Question:
    """A cell that carries points, and the cells in which students earn them."""

    cell: SourceCell
    answers: list[SourceCell] = field(default_factory=list)
    # The last heading before it, less its number and points.
    title: str = ""

    @property
    def id(self) -> str:
        return self.cell.name

    @property
    def points(self) -> float:
        return self.cell.master.points or 0

    @property
    def is_written(self) -> bool:
        return self.cell.role is not Role.TEST


class Outline:
    def __init__(self, stem: str, master: Notebook, released: Notebook | None = None) -> None:
        self.stem, self.metadata = stem, master.metadata
        given = {cell.id: cell.text for cell in (released or master).cells}
        self.cells: list[SourceCell] = []
        for index, cell in enumerate(master.cells):
            role, text = _role(self.cells, cell), given.get(cell.id, "")
            self.cells.append(SourceCell(index, role, cell.id, cell.name, cell.kind, text, cell))
        self.questions = _find_questions(self.cells)
        tasks = (each for each in self.questions if each.cell.master.is_task)
        self.task_answers = {cell for task in tasks for cell in task.answers}
        self._number_sections()

    @cached_property
    def by_text(self) -> dict[str, list[SourceCell]]:
        cells: dict[str, list[SourceCell]] = {}
        for cell in self.cells:
            cells.setdefault(cell.text, []).append(cell)
        return cells

    @cached_property
    def lines(self) -> set[str]:
        return {line for cell in self.cells for line in lines_of(cell.text)}

    def _number_sections(self) -> None:
        section = 0
        lead: list[SourceCell] = []
        for cell in self.cells:
            lead.append(cell)
            if cell.master.is_task or (cell.role is Role.ANSWER and cell not in self.task_answers):
                section += 1
            elif cell.role in (Role.LOCKED, Role.GIVEN) and (section or cell.kind != "code"):
                continue
            for each in lead:
                each.section = section
            lead = []
        for each in lead:
            each.section = section + 1


def _role(earlier: list[SourceCell], cell: Cell) -> Role:
    if cell.is_solution or _awaits_task_answer(earlier, cell):
        return Role.ANSWER
    if cell.is_graded and cell.kind == "code":
        return Role.TEST
    return Role.LOCKED if cell.is_locked or cell.is_task else Role.GIVEN


def _awaits_task_answer(earlier: list[SourceCell], cell: Cell) -> bool:
    """An ordinary cell below a task, which holds only comments or asks for an answer."""
    above = next((each for each in reversed(earlier) if each.role is not Role.ANSWER), None)
    if above is None or not above.master.is_task or cell.is_locked or cell.is_task:
        return False
    lines = lines_of(cell.source)
    if cell.kind == "code":
        return all(line.startswith("#") for line in lines)
    return not lines or PLACEHOLDER.search(cell.source) is not None


def _find_questions(cells: list[SourceCell]) -> list[Question]:
    questions = []
    untested: list[SourceCell] = []
    tested: list[SourceCell] = []
    title = ""
    for cell in cells:
        if cell.role is Role.ANSWER and cell.kind == "code":
            untested.append(cell)
        elif cell.role is not Role.ANSWER and cell.kind == "markdown":
            title = [title, *_HEADING.findall(cell.text)][-1]
        if cell.role is Role.TEST:
            tested, untested = untested or tested, []
            answers = tested
        elif cell.master.is_task:
            answers = _task_answers(cells[cell.index + 1 :])
        elif cell.master.is_graded:
            answers = [cell]
        else:
            continue
        questions.append(Question(cell, answers, title))
        title = ""
    return questions


def _task_answers(later: list[SourceCell]) -> list[SourceCell]:
    """The answer cells right after a task, unless they are a question of their own."""
    answers = list(takewhile(lambda c: c.role is Role.ANSWER and not c.master.points, later))
    rest = (c for c in later[len(answers) :] if c.role is Role.ANSWER or c.master.points)
    following = next(rest, None)
    if following and following.role is Role.TEST:
        return list(takewhile(lambda cell: cell.kind != "code", answers))
    return answers
