"""Puts the source's cells and a student's own into the order in which they run."""

from course.instructor.grade.outline import Outline, Role, Slot
from course.instructor.grade.pieces import Piece


def arrange(outline: Outline, theirs: list[Piece]) -> list[Piece]:
    """Questions keep the student's order, unless the source's leaves fewer names undefined.

    Within a question, the prompt, set-up, answer and tests are always in the source's order.
    """
    order = _students_order(outline, theirs)
    layouts = [_lay_out(order, theirs)]
    if order != outline.slots:
        layouts.append(_lay_out(outline.slots, theirs))
    if any(piece.slot is None and piece.runs for piece in theirs):
        layouts = [_defer_tests(outline, _advance_stubs(each)) for each in layouts]
    return min(layouts, key=_used_too_early) if len(layouts) > 1 else layouts[0]


def _students_order(outline: Outline, theirs: list[Piece]) -> list[Slot]:
    answered = (each.slot.section for each in theirs if each.slot and each.role is Role.ANSWER)
    moved = list(dict.fromkeys(answered))
    rank = dict(zip(moved, sorted(moved), strict=True))
    return sorted(outline.slots, key=lambda slot: rank.get(slot.section, slot.section))


def _lay_out(order: list[Slot], theirs: list[Piece]) -> list[Piece]:
    """The source's cells in this order, and each added cell after the one that it followed."""
    own = {piece.slot: piece for piece in theirs if piece.slot}
    settled = _settled(order, list(own))
    added: dict[Slot | None, list[Piece]] = {}
    anchor: Slot | None = None
    for piece in theirs:
        if piece.slot in settled:
            anchor = piece.slot
        elif piece.role in (None, Role.GIVEN):
            home = _moved_original(piece, own, settled)
            added.setdefault(home or anchor, []).append(piece)

    layout: list[Piece] = []
    waiting = added.get(None, [])
    after_test = False
    for slot in order:
        # Added cells come after restored set-up, and before a restored test that they may answer.
        if slot in settled or (slot.role is Role.TEST and not after_test):
            layout += waiting
            waiting = []
        if slot in settled or slot.role is not Role.GIVEN:
            layout.append(own.get(slot) or Piece(slot, None))
            after_test = slot.role is Role.TEST and (slot in settled or after_test)
        waiting = waiting + added.get(slot, [])
    return layout + waiting


def _moved_original(piece: Piece, own: dict[Slot, Piece], settled: set[Slot]) -> Slot | None:
    """The answer cell of which this is a copy or a part, if that cell is to be moved."""
    name = piece.cell.name if piece.cell else ""
    answers = (slot for slot in own if slot.role is Role.ANSWER and slot not in settled)
    return next((slot for slot in answers if slot.name == name), None) if name else None


def _settled(order: list[Slot], found: list[Slot]) -> set[Slot]:
    """The heaviest set of cells that are in order already. The others count as moved."""
    rank = {slot: place for place, slot in enumerate(order)}
    if found == sorted(found, key=rank.__getitem__):
        return set(found)
    chains: list[tuple[int, list[Slot]]] = []
    for slot in found:
        fitting = (chain for chain in chains if rank[chain[1][-1]] < rank[slot])
        weight, chain = max(fitting, key=lambda chain: chain[0], default=(0, []))
        chains.append((weight + {Role.ANSWER: 5, Role.TEST: 1}.get(slot.role, 2), [*chain, slot]))
    return set(max(chains, key=lambda chain: chain[0])[1])


def _advance_stubs(layout: list[Piece]) -> list[Piece]:
    """An untouched stub goes before the answer typed above it, which it would overwrite."""
    result: list[Piece] = []
    for piece in layout:
        start = len(result)
        while piece.is_stub and start and result[start - 1].slot is None:
            start -= 1
        above = range(start, len(result))
        clashes = (place for place in above if result[place].names.binds & piece.names.binds)
        result.insert(next(clashes, len(result)), piece)
    return result


def _defer_tests(outline: Outline, layout: list[Piece]) -> list[Piece]:
    """A test waits for an answer that was typed in a new cell below it."""
    answers = {each.slot: each.answers for each in outline.graded}
    worked = {piece.slot for piece in layout if piece.is_work}
    defined: set[str] = set()
    places: dict[Piece, float] = {}
    for place, piece in enumerate(layout):
        places[piece] = place
        if piece.slot and piece.role is Role.TEST:
            nearby = not worked.isdisjoint(answers[piece.slot])
            places[piece] = _awaited(layout, place, piece.needs - defined, nearby)
        if not piece.is_stub:
            defined |= piece.names.binds
    return sorted(layout, key=places.__getitem__)


def _awaited(layout: list[Piece], test: int, lacking: set[str], nearby: bool) -> float:
    """The place after the first run of added cells that defines one of these names."""
    found = False
    for place in range(test + 1, len(layout)):
        piece = layout[place]
        if piece.slot is None:
            found = found or not lacking.isdisjoint(piece.names.binds)
        elif found:
            return place - 0.5
        elif nearby and piece.role is not Role.TEST:
            break
    return len(layout) if found else test


def _used_too_early(layout: list[Piece]) -> int:
    pending = {name for piece in layout for name in piece.names.binds}
    count = 0
    for piece in layout:
        count += len(piece.needs & pending)
        pending -= piece.names.binds
    return count
