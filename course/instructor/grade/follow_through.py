"""Runs a notebook once more, so that a mistake costs only the points of its own question.

The second run puts back the given variables that the student's cells spoiled, and follows each
question that a failed one builds on with its solution. It holds solutions, so nothing of it is
kept but the points: no output, file or message about a value.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from course.instructor.assignment.questions import CheckedQuestion
from course.instructor.grade.doubts import flag
from course.instructor.grade.runs import Runs, is_setup
from course.instructor.gradebook.flags import Cause, Flag
from course.instructor.sandbox.job import Ending
from course.notebook.names import read_names
from course.notebook.ordering import RebuiltCell
from course.notebook.outline import Question, Role, SourceCell
from course.notebook.rebuilding import Rebuilt
from course.verdict import Status, Verdict

Verdicts = dict[Question, Verdict]
# Runs and judges the notebook, given the cells to restore before and the solutions to put in.
Rerun = Callable[[list[RebuiltCell], dict[SourceCell, str]], tuple[Runs, Verdicts]]


def follow_through(
    rebuilt: Rebuilt, runs: Runs, verdicts: Verdicts, checked: list[CheckedQuestion], rerun: Rerun
) -> tuple[Verdicts, list[Flag]]:
    """The verdicts that a second run improves, and a flag for each that it cannot decide."""
    order = {cell.original: place for place, cell in enumerate(runs)}
    spoilers = {place: run.spoiled for place, run in enumerate(runs.values()) if run.spoiled}
    by_id = {each.id: each for each in verdicts}
    notes = {by_id[each.id]: each for each in checked if each.id in by_id}
    causes: dict[Question, tuple[list[Question], list[str]]] = {}
    for question, verdict in verdicts.items():
        if verdict.status is not Status.WRONG:
            continue
        earlier = _built_on(rebuilt, question, verdicts, notes)
        spoiled = [x for at, names in spoilers.items() if at < order[question.cell] for x in names]
        if verdict.is_known_mistake:
            # It may come from an earlier answer, in a way that the key has not recorded.
            if any(
                each.id not in notes[question].ancestors or verdicts[each].signature
                for each in earlier
            ):
                causes[question] = earlier, []
        elif earlier or spoiled:
            causes[question] = earlier, spoiled
    if not causes:
        return {}, []

    later = list(runs)[min(spoilers) + 1 :] if spoilers else []
    restoring = [cell for cell in later if is_setup(cell) or cell.role is Role.ANSWER]
    solved = {each for earlier, _ in causes.values() for each in earlier}
    reruns, again = rerun(restoring, {each.cell: notes[each].solution.code for each in solved})

    better, flags = {}, []
    for question, (earlier, spoiled) in causes.items():
        wrong = [each.id for each in earlier if verdicts[each].status is not Status.RIGHT]
        if (second := again[question]).points > verdicts[question].points:
            if spoiled and not wrong:
                names = ", ".join(f"`{name}`" for name in list(dict.fromkeys(spoiled))[:3])
                cause = f"An earlier cell of yours changed or removed {names}, which you were given"
            else:
                cause = f"This builds on your answer to {' and '.join(wrong or [earlier[-1].id])}"
            if second.status is Status.RIGHT:
                rest = "With that put right, your code here is right."
            else:
                own = second.message
                if not second.is_known_mistake:
                    own = _said_by_both(verdicts[question], second) or "It still falls short."
                rest = f"It was marked with that put right. {own}"
            better[question] = replace(second, message=f"{cause}. {rest}", signature="")
        elif wrong and not verdicts[question].is_known_mistake:
            work = rebuilt.work_on(question)
            first, then = (
                all(x[c].ending is Ending.FINISHED for c in work) for x in (runs, reruns)
            )
            if first and not then:
                text = (
                    f"{question.id} runs on their answer to {wrong[0]}, and not on the right one."
                )
                flags.append(flag(Cause.CARRIED, text, rebuilt, question))
    return better, flags


def _said_by_both(first: Verdict, second: Verdict) -> str:
    """What the first run said too is the answer's own fault, and tells nothing of a solution."""
    return " ".join(x for x in re.split(r"(?<=\.) ", second.message) if x in first.message)


def _built_on(
    rebuilt: Rebuilt, question: Question, verdicts: Verdicts, notes: dict[Question, CheckedQuestion]
) -> list[Question]:
    """Those that its author builds on, and the failed ones whose variables the student uses."""
    if question not in notes:
        return []
    needs = {name for cell in rebuilt.work_on(question) for name in cell.names.needs}
    ids = set(notes[question].ancestors)
    for each, noted in notes.items():
        failed = each.cell.index < question.cell.index and verdicts[each].status is not Status.RIGHT
        if failed and needs & read_names(noted.solution.code).binds:
            ids |= {each.id, *noted.ancestors}
    return [each for each in notes if each.id in ids]
