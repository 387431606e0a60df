"""Puts the source's cells and a student's own into the order in which they run."""

from dataclasses import dataclass, field
from functools import cached_property

from course.notebook.cells import Cell
from course.notebook.names import Names, read_names
from course.notebook.outline import Outline, Role, SourceCell


@dataclass(eq=False)
class RebuiltCell:
    """A cell of the notebook that is run."""

    # None for a cell that the student added.
    original: SourceCell | None
    # None for a cell that is restored from the source.
    handed_in: Cell | None
    # Whether the student wrote it.
    is_work: bool = False
    # The sections of the source that it belongs to.
    sections: set[int] = field(default_factory=set)

    @property
    def role(self) -> Role | None:
        return self.original.role if self.original else None

    @property
    def kind(self) -> str:
        if self.original and self.role is not Role.GIVEN:
            return self.original.kind
        return self.handed_in.kind if self.handed_in else "raw"

    @property
    def source(self) -> str:
        if self.original and self.original.is_fixed:
            return self.original.master.source
        return (
            self.handed_in.source if self.handed_in else self.original.text if self.original else ""
        )

    @property
    def is_stub(self) -> bool:
        return self.role is Role.ANSWER and not self.is_work

    @property
    def runs(self) -> bool:
        """A restored answer cell does not: it would overwrite an answer given elsewhere."""
        return self.kind == "code" and not (self.role is Role.ANSWER and self.handed_in is None)

    @cached_property
    def names(self) -> Names:
        return read_names(self.source) if self.runs else Names()

    @property
    def needs(self) -> set[str]:
        return self.names.needs | (self.names.quotes if self.role is Role.TEST else set())


def arrange(outline: Outline, theirs: list[RebuiltCell]) -> list[RebuiltCell]:
    """Questions keep the student's order, unless the source's leaves fewer names undefined.

    Within a question, the prompt, set-up, answer and tests are always in the source's order.
    """
    order = _students_order(outline, theirs)
    layouts = [_lay_out(order, theirs)]
    if order != outline.cells:
        layouts.append(_lay_out(outline.cells, theirs))
    if any(cell.original is None and cell.runs for cell in theirs):
        layouts = [_defer_tests(outline, _advance_stubs(each)) for each in layouts]
    return min(layouts, key=_used_too_early) if len(layouts) > 1 else layouts[0]


def _students_order(outline: Outline, theirs: list[RebuiltCell]) -> list[SourceCell]:
    answered = (
        each.original.section for each in theirs if each.original and each.role is Role.ANSWER
    )
    moved = list(dict.fromkeys(answered))
    rank = dict(zip(moved, sorted(moved), strict=True))
    return sorted(outline.cells, key=lambda original: rank.get(original.section, original.section))


def _lay_out(order: list[SourceCell], theirs: list[RebuiltCell]) -> list[RebuiltCell]:
    """The source's cells in this order, and each added cell after the one that it followed."""
    own = {cell.original: cell for cell in theirs if cell.original}
    settled = _settled(order, list(own))
    added: dict[SourceCell | None, list[RebuiltCell]] = {}
    anchor: SourceCell | None = None
    for cell in theirs:
        if cell.original in settled:
            anchor = cell.original
        elif cell.role in (None, Role.GIVEN):
            home = _moved_original(cell, own, settled)
            added.setdefault(home or anchor, []).append(cell)

    layout: list[RebuiltCell] = []
    waiting = added.get(None, [])
    after_test = False
    for original in order:
        # Added cells come after restored set-up, and before a restored test that they may answer.
        if original in settled or (original.role is Role.TEST and not after_test):
            layout += waiting
            waiting = []
        if original in settled or original.role is not Role.GIVEN:
            layout.append(own.get(original) or RebuiltCell(original, None))
            after_test = original.role is Role.TEST and (original in settled or after_test)
        waiting = waiting + added.get(original, [])
    return layout + waiting


def _moved_original(
    cell: RebuiltCell, own: dict[SourceCell, RebuiltCell], settled: set[SourceCell]
) -> SourceCell | None:
    """The answer cell of which this is a copy or a part, if that cell is to be moved."""
    name = cell.handed_in.name if cell.handed_in else ""
    answers = (
        original for original in own if original.role is Role.ANSWER and original not in settled
    )
    return next((original for original in answers if original.name == name), None) if name else None


def _settled(order: list[SourceCell], found: list[SourceCell]) -> set[SourceCell]:
    """The heaviest set of cells that are in order already. The others count as moved."""
    rank = {original: place for place, original in enumerate(order)}
    if found == sorted(found, key=rank.__getitem__):
        return set(found)
    chains: list[tuple[int, list[SourceCell]]] = []
    for original in found:
        fitting = (chain for chain in chains if rank[chain[1][-1]] < rank[original])
        weight, chain = max(fitting, key=lambda chain: chain[0], default=(0, []))
        chains.append(
            (weight + {Role.ANSWER: 5, Role.TEST: 1}.get(original.role, 2), [*chain, original])
        )
    return set(max(chains, key=lambda chain: chain[0])[1])


def _advance_stubs(layout: list[RebuiltCell]) -> list[RebuiltCell]:
    """An untouched stub goes before the answer typed above it, which it would overwrite."""
    result: list[RebuiltCell] = []
    for cell in layout:
        start = len(result)
        while cell.is_stub and start and result[start - 1].original is None:
            start -= 1
        above = range(start, len(result))
        clashes = (place for place in above if result[place].names.binds & cell.names.binds)
        result.insert(next(clashes, len(result)), cell)
    return result


def _defer_tests(outline: Outline, layout: list[RebuiltCell]) -> list[RebuiltCell]:
    """A test waits for an answer that was typed in a new cell below it."""
    answers = {each.cell: each.answers for each in outline.questions}
    worked = {cell.original for cell in layout if cell.is_work}
    defined: set[str] = set()
    places: dict[RebuiltCell, float] = {}
    for place, cell in enumerate(layout):
        places[cell] = place
        if cell.original and cell.role is Role.TEST:
            nearby = not worked.isdisjoint(answers[cell.original])
            places[cell] = _awaited(layout, place, cell.needs - defined, nearby)
        if not cell.is_stub:
            defined |= cell.names.binds
    return sorted(layout, key=places.__getitem__)


def _awaited(layout: list[RebuiltCell], test: int, lacking: set[str], nearby: bool) -> float:
    """The place after the first run of added cells that defines one of these names."""
    found = False
    for place in range(test + 1, len(layout)):
        cell = layout[place]
        if cell.original is None:
            found = found or not lacking.isdisjoint(cell.names.binds)
        elif found:
            return place - 0.5
        elif nearby and cell.role is not Role.TEST:
            break
    return len(layout) if found else test


def _used_too_early(layout: list[RebuiltCell]) -> int:
    pending = {name for cell in layout for name in cell.names.binds}
    count = 0
    for cell in layout:
        count += len(cell.needs & pending)
        pending -= cell.names.binds
    return count
