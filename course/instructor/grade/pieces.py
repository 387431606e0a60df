"""The cells of a rebuilt notebook."""

from dataclasses import dataclass, field
from functools import cached_property

from course.instructor.grade.names import Names, read_names
from course.instructor.grade.outline import Role, Slot
from course.instructor.grade.reading import StudentCell


@dataclass(eq=False)
class Piece:
    # None for a cell that the student added.
    slot: Slot | None
    # None for a cell that is restored from the source.
    cell: StudentCell | None
    # Whether the student wrote it.
    is_work: bool = False
    # The sections of the source that it belongs to.
    sections: set[int] = field(default_factory=set)

    @property
    def role(self) -> Role | None:
        return self.slot.role if self.slot else None

    @property
    def kind(self) -> str:
        if self.slot and self.role is not Role.GIVEN:
            return self.slot.kind
        return self.cell.kind if self.cell else "raw"

    @property
    def source(self) -> str:
        if self.slot and self.slot.is_fixed:
            return self.slot.master["source"]
        return self.cell.source if self.cell else self.slot.text if self.slot else ""

    @property
    def is_stub(self) -> bool:
        return self.role is Role.ANSWER and not self.is_work

    @property
    def runs(self) -> bool:
        """A restored answer cell does not: it would overwrite an answer given elsewhere."""
        return self.kind == "code" and not (self.role is Role.ANSWER and self.cell is None)

    @cached_property
    def names(self) -> Names:
        return read_names(self.source) if self.runs else Names()

    @property
    def needs(self) -> set[str]:
        return self.names.needs | (self.names.quotes if self.role is Role.TEST else set())
