"""Tells which cell of one edition of a notebook is which of another, whatever their ids."""

import ast
import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from course.notebook.cells import Cell
from course.notebook.matching import match_cells
from course.notebook.outline import RETIRED, Outline, Question, Role, SourceCell

Old = TypeVar("Old", bound=Hashable)
New = TypeVar("New", bound=Hashable)
# The share of their words that two cells with different ids must have in common to be one.
_ALIKE = 0.5
_NUMBERING = re.compile(
    r"(?im)\b(?:question|exercise|problem|task|part|q)s? ?\d+\w*"
    r"|^\W*\d+[.)] |[(\[]\S+ (?:point|mark)s?[)\]]"
)
_SUBSTANCE = re.compile(r"`[^`]+`|\d+(?:\.\d+)?")


class Wording(NamedTuple):
    """What a cell is known by: its type, its id, and the words of the question that it is in."""

    kind: str
    name: str
    words: frozenset[str]

    def likeness(self, other: "Wording") -> float:
        return len(self.words & other.words) / (len(self.words | other.words) or 1)


def wordings(outline: Outline) -> dict[SourceCell, Wording]:
    asking = {cell: [cell] for cell in outline.cells}
    for question in reversed(outline.questions):
        asking |= dict.fromkeys([*question.answers, question.cell], _asking(outline, question))
    return {
        cell: Wording(
            f"{cell.role.name} {cell.kind}",
            cell.name or cell.id,
            frozenset(word for each in own for word in re.findall(r"\w+", _plain(each))),
        )
        for cell, own in asking.items()
    }


def pair(old: Mapping[Old, Wording], new: Mapping[New, Wording]) -> dict[Old, New]:
    """The most alike first. Of those left over, cells with the same id are taken to be one."""
    fits = []
    for before, was in old.items():
        for after, now in new.items():
            # A cell whose wording was never stored has only its id to go by.
            if was.kind in ("", now.kind):
                likeness, same_id = was.likeness(now), was.name == now.name
                if likeness >= _ALIKE or same_id:
                    fits.append((likeness + 0.01 * same_id, before, after))
    pairs: dict[Old, New] = {}
    taken = set()
    for _, before, after in sorted(fits, key=lambda fit: -fit[0]):
        if before not in pairs and after not in taken:
            pairs[before] = after
            taken.add(after)
    return pairs


class Change:
    """From the edition of a notebook that a student holds to the present one."""

    def __init__(self, old: Outline, new: Outline) -> None:
        self.old, self.new = old, new
        self._was, self._now = wordings(old), wordings(new)
        self.cells = pair(self._was, self._now)
        present = {each.cell: each for each in new.questions}
        # Each question, and what it was in the old edition if it was there.
        self.earlier = {
            present[self.cells[each.cell]]: each
            for each in old.questions
            if self.cells.get(each.cell) in present
        }

    def is_reworded(self, question: Question) -> bool:
        return self._texts(question)[0] != self._texts(question)[1]

    def is_replaced(self, question: Question) -> bool:
        return self._was[self.earlier[question].cell].likeness(self._now[question.cell]) < _ALIKE

    def asks_otherwise(self, question: Question) -> bool:
        """Whether it differs in a name, a number or a visible test, and not only in its prose."""
        before, after = (
            [text if cell.kind == "code" else set(_SUBSTANCE.findall(text)) for cell, text in side]
            for side in (self._sides(question))
        )
        return before != after or self.is_replaced(question)

    def is_set_up_otherwise(self, question: Question) -> bool:
        def set_up(outline: Outline, end: SourceCell) -> list[str]:
            given = (each for each in outline.cells[: end.index] if each.role is Role.LOCKED)
            return [_plain(each) for each in given if each.kind == "code"]

        return set_up(self.old, self.earlier[question].cell) != set_up(self.new, question.cell)

    def harms(self) -> Iterator[str]:
        """What the change means for students who hold the old edition."""
        for question in self.new.questions:
            if question not in self.earlier:
                yield (
                    f"{question.id} is new. Work that lacks it will be flagged, unless course.toml "
                    "lists it under [full_marks] or [dropped]."
                )
            elif self.asks_otherwise(question) or self.is_set_up_otherwise(question):
                yield f"{question.id} has changed. They will get the better of the two versions."
            elif (points := self.earlier[question].points) != question.points:
                yield f"{question.id} was worth {points:g} to them, and is now {question.points:g}."
        kept = {each.id for each in self.earlier.values()}
        for question in self.old.questions:
            if question.id not in kept:
                yield f"Their {question.id} is gone, so their work on it no longer counts."
        if any(new.id != old.id for new, old in self.earlier.items()):
            yield "Ids have changed. Grading follows the wording, but their cards go by id."

    def translate(self, cells: list[Cell]) -> list[Cell]:
        """A student's cells as if they had been written in the present edition."""
        originals = {place: cell for cell, place in match_cells(self.old, cells).items()}
        named = {cell.name: cell for cell in self.old.cells if cell.name}
        translated = []
        for place, cell in enumerate(cells):
            old = originals.get(place) or named.get(cell.name)
            if old is None:
                translated.append(cell)
            elif new := self.cells.get(old):
                is_given = cell.text == old.text and (
                    old.role is not Role.ANSWER or cell is not old.master
                )
                source = new.text if is_given else cell.source
                translated.append(
                    replace(cell, source=source, id=new.id, metadata=new.master.metadata)
                )
            elif cell.kind == "code" and old.role is not Role.TEST:
                # Their later answers may need it, but it answers no question.
                translated.append(replace(cell, id="", metadata={RETIRED: True}))
        return translated

    def _sides(self, question: Question) -> list[list[tuple[SourceCell, str]]]:
        sides = _asking(self.old, self.earlier[question]), _asking(self.new, question)
        return [[(cell, _plain(cell)) for cell in side] for side in sides]

    def _texts(self, question: Question) -> list[list[str]]:
        return [[text for _, text in side] for side in self._sides(question)]


def _asking(outline: Outline, question: Question) -> list[SourceCell]:
    """The cells that put a question: a task, or else its prompt and its visible test."""
    if question.cell.master.is_task:
        return [question.cell]
    above = reversed(outline.cells[: [*question.answers, question.cell][0].index])
    prompts = (each for each in above if each.kind == "markdown" and each.role is not Role.ANSWER)
    prompt = next(prompts, None)
    return [each for each in (prompt, question.cell) if each and each.role is not Role.ANSWER]


def _plain(cell: SourceCell) -> str:
    """Its text without what renumbering, new points or a code comment would change."""
    if cell.kind != "code":
        return " ".join(_NUMBERING.sub("", cell.text).split())
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.unparse(ast.parse(cell.text)).replace(repr(cell.name), "")
    return cell.text
