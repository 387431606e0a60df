"""Sets a student's code for one question beside the author's, for judging to ask about."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from course.checks.key import Key
from course.checks.shares import Diagnosis
from course.instructor.assignment.questions import CheckedQuestion
from course.instructor.grade.contrast.facts import Contrast, Reading
from course.instructor.grade.contrast.ingredients import ingredients_of
from course.instructor.grade.contrast.operations import KNOWN
from course.instructor.grade.contrast.slicing import Statement, slice_of, statements
from course.notebook.outline import Question, Role
from course.notebook.rebuilding import Rebuilt

_MOST_NODES = 5_000


@dataclass
class Answers:
    """Nothing is read until it is asked for, so a right answer costs nothing."""

    rebuilt: Rebuilt
    question: Question
    checked: Sequence[CheckedQuestion]
    key: Key

    def diagnose(self, names: list[str]) -> Diagnosis:
        """How the student's code for these variables differs from every listed right answer's."""
        checks = self.key.questions[self.question.id].checks.values()
        # A choice has no method, and an open task has no right one.
        if any(each.is_open for each in checks if set(each.names) & set(names)):
            return Diagnosis()
        try:
            return self._diagnose(names)
        except RecursionError:
            return Diagnosis()

    def _diagnose(self, names: list[str]) -> Diagnosis:
        theirs = self._read(names, self._theirs)
        rights = [self._read(names, each) for each in self._rights]
        solution = rights[0].near
        # A solution that is typed in has no method to compare, and its text is the answer.
        is_computed = solution.calls or solution.parameters or solution.reads
        is_readable = theirs.near.trees and len(theirs.whole.nodes) <= _MOST_NODES
        if not is_computed or not is_readable:
            return Diagnosis()
        sketches = (x for each in self.key.questions.values() for x in each.tables.values())
        columns = {name for sketch in sketches for name in sketch["first"]}
        # A column may have the name of a method, such as `count`.
        columns -= KNOWN - theirs.whole.selected() - solution.selected()
        public = self._public - set(names)
        checks = self.key.questions[self.question.id].checks.values()
        is_random = any(each.kind in ("draws", "estimate") for each in checks)
        return Contrast(
            theirs, rights, public, columns - public, self._prompt, is_random
        ).diagnosis()

    def _read(self, names: list[str], code: list[Statement]) -> Reading:
        def is_near(statement: Statement, name: str) -> bool:
            if statement.is_own:
                return name in names or name not in self.key.questions[self.question.id].asked
            return name not in self._public

        def is_called_on(statement: Statement, name: str) -> bool:
            return statement.is_own or statement.is_definition or name not in self._public

        near, whole = (ingredients_of(*slice_of(names, code, x)) for x in (is_near, is_called_on))
        return Reading(near, whole)

    @cached_property
    def _theirs(self) -> list[Statement]:
        work, cells = self.rebuilt.work_on(self.question), self.rebuilt.cells
        test = next(at for at, cell in enumerate(cells) if cell.original is self.question.cell)
        earlier = (x for x in cells[:test] if x.runs and x.role is not Role.TEST and x not in work)
        return statements((each.source for each in earlier), (each.source for each in work))

    @cached_property
    def _rights(self) -> list[list[Statement]]:
        solved = {each.answer_cell: each.solution.code for each in self.checked}
        earlier = [solved.get(name, text) for name, text in self._code_before]
        answers = (self._own.solution, *self._own.right, *self._own.choices)
        return [statements(earlier, [each.code]) for each in answers]

    @cached_property
    def _own(self) -> CheckedQuestion:
        return next(each for each in self.checked if each.id == self.question.id)

    @cached_property
    def _code_before(self) -> list[tuple[str, str]]:
        """The name and the released text of each cell that runs before the answer."""
        cells = self.rebuilt.outline.cells[: self.question.cell.index]
        runs = (x for x in cells if x.kind == "code" and x.role is not Role.TEST)
        return [(x.name, x.text) for x in runs if x.name != self._own.answer_cell]

    @cached_property
    def _public(self) -> set[str]:
        """The variables that were given, and those that a question has asked for."""
        given = statements(text for _, text in self._code_before)
        made = (x for x in given if not isinstance(x.node, ast.For))
        so_far = self.checked[: self.checked.index(self._own) + 1]
        keys = (self.key.questions[x.id] for x in so_far if x.id in self.key.questions)
        return {name for x in made for name in x.replaces}.union(*(each.asked for each in keys))

    @cached_property
    def _prompt(self) -> str:
        cells = self.rebuilt.outline.cells[: self.question.cell.index]
        start = max((each.index + 1 for each in cells if each.role is Role.TEST), default=0)
        return "\n".join(each.text for each in cells[start:])
