"""The shape of a source notebook: what each cell is for, and which cells answer which question."""

import json
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile
from typing import Any

from nbformat import NotebookNode
from nbgrader import utils

_PLACEHOLDER = re.compile(r"\b(your \w+|answer) here\b", re.IGNORECASE)


class Role(Enum):
    TEST = auto()
    LOCKED = auto()  # a set-up cell, a prompt or a task
    ANSWER = auto()
    GIVEN = auto()  # an ordinary cell, which a student may change or delete


def tidy(text: str) -> str:
    """The text without the white space that editors change."""
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


def lines_of(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}


@dataclass(eq=False)
class Slot:
    """One cell of the source."""

    index: int
    role: Role
    id: str
    # Its nbgrader id, if it has one.
    name: str
    kind: str
    # What students were given, tidied.
    text: str
    # With its hidden tests or mark scheme.
    master: dict[str, Any]
    points: float | None
    is_task: bool
    # The question that it stands with: a prompt, its answer and its tests move as one.
    section: int = 0

    @property
    def is_fixed(self) -> bool:
        return self.role in (Role.TEST, Role.LOCKED)


@dataclass(eq=False)
class Graded:
    """A cell that carries points, and the cells in which students earn them."""

    slot: Slot
    answers: list[Slot] = field(default_factory=list)


class Outline:
    def __init__(self, stem: str, master: NotebookNode, released: NotebookNode) -> None:
        self.stem = stem
        self.metadata = master.metadata
        given = {cell.id: cell.source for cell in released.cells}
        self.slots: list[Slot] = []
        for cell in master.cells:
            self.slots.append(_slot(self.slots, cell, given.get(cell.id, "")))
        self.graded = _find_graded(self.slots)
        self.task_answers = {
            slot for each in self.graded if each.slot.is_task for slot in each.answers
        }
        self._number_sections()

    @cached_property
    def by_text(self) -> dict[str, list[Slot]]:
        slots: dict[str, list[Slot]] = {}
        for slot in self.slots:
            slots.setdefault(slot.text, []).append(slot)
        return slots

    @cached_property
    def lines(self) -> set[str]:
        return {line for slot in self.slots for line in lines_of(slot.text)}

    def _number_sections(self) -> None:
        section = 0
        lead: list[Slot] = []
        for slot in self.slots:
            lead.append(slot)
            if slot.is_task or (slot.role is Role.ANSWER and slot not in self.task_answers):
                section += 1
            elif slot.role in (Role.LOCKED, Role.GIVEN) and (section or slot.kind != "code"):
                continue
            for each in lead:
                each.section = section
            lead = []
        for each in lead:
            each.section = section + 1


def _slot(earlier: list[Slot], cell: NotebookNode, released: str) -> Slot:
    nbgrader = cell.metadata.get("nbgrader", {})
    if utils.is_solution(cell) or _awaits_task_answer(earlier, cell):
        role = Role.ANSWER
    elif utils.is_grade(cell) and cell.cell_type == "code":
        role = Role.TEST
    else:
        role = Role.LOCKED if utils.is_locked(cell) or utils.is_task(cell) else Role.GIVEN
    has_points = utils.is_grade(cell) or utils.is_task(cell)
    return Slot(
        index=len(earlier),
        role=role,
        id=cell.id,
        name=nbgrader.get("grade_id", ""),
        kind=cell.cell_type,
        text=tidy(released),
        master=json.loads(json.dumps(cell)),
        points=float(nbgrader["points"]) if has_points else None,
        is_task=utils.is_task(cell),
    )


def _awaits_task_answer(earlier: list[Slot], cell: NotebookNode) -> bool:
    """An ordinary cell below a task, which holds only comments or asks for an answer."""
    above = next((slot for slot in reversed(earlier) if slot.role is not Role.ANSWER), None)
    if above is None or not above.is_task or utils.is_locked(cell) or utils.is_task(cell):
        return False
    lines = lines_of(cell.source)
    if cell.cell_type == "code":
        return all(line.startswith("#") for line in lines)
    return not lines or _PLACEHOLDER.search(cell.source) is not None


def _find_graded(slots: list[Slot]) -> list[Graded]:
    graded = []
    untested: list[Slot] = []
    tested: list[Slot] = []
    for slot in slots:
        if slot.role is Role.ANSWER and slot.kind == "code":
            untested.append(slot)
        if slot.role is Role.TEST:
            tested, untested = untested or tested, []
            graded.append(Graded(slot, tested))
        elif slot.is_task:
            graded.append(Graded(slot, _task_answers(slots[slot.index + 1 :])))
        elif slot.points is not None:
            graded.append(Graded(slot, [slot]))
    return graded


def _task_answers(later: list[Slot]) -> list[Slot]:
    """The answer cells right after a task, unless they are a question of their own."""
    answers = list(takewhile(lambda slot: slot.role is Role.ANSWER and not slot.points, later))
    rest = (slot for slot in later[len(answers) :] if slot.role is Role.ANSWER or slot.points)
    following = next(rest, None)
    if following and following.role is Role.TEST:
        return list(takewhile(lambda slot: slot.kind != "code", answers))
    return answers
