"""Scores the checks that need held-out rows, after the notebook has ended.

Students may see what the notebook printed, so it runs without such rows. Of what follows only those
checks' observations are kept, and their messages say nothing that the notebook could choose.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from course.checks.complaints import FAILURES, HELD_OUT
from course.checks.goals import OF_CLASSES, OF_PROBABILITIES, Goal
from course.checks.held_out import View, is_view
from course.checks.measure import exactly
from course.checks.observe import UNFINISHED, WHOLE, facets
from course.errors import CourseError
from course.instructor.assignment.held_out import may_use_views
from course.instructor.assignment.source import Assignment
from course.instructor.sandbox.job import CellRun, Code, Ending, Job, Run, Sequel

_RESUME = Code("from course import checks\nchecks.modes.resume()", is_test=True)


def run_with_views(job: Job, run_one: Callable[[Job], Run]) -> Run:
    """A sequel to the notebook spares running all of it again, unless its result is in doubt."""
    views = {name: path for name, path in job.files.items() if is_view(name)}
    tests = [place for place, cell in enumerate(job.cells) if cell.is_test]
    sequel = None
    if views and (using := [x for x in tests if may_use_views(job.cells[x].source)]):
        texts = {name: path.read_bytes().decode() for name, path in views.items()}
        sequel = Sequel(using[0], [_RESUME, *job.cells[using[0] + 1 : using[-1] + 1]], texts)
    shown = {name: path for name, path in job.files.items() if name not in views}
    run = run_one(replace(job, files=shown, sequel=sequel))
    if run.fault or not views:
        return run
    waiting = [(place, name) for place in tests for name in _waiting(run.cells[place].observed)]
    again = dict(enumerate(run.sequel, start=sequel.after if sequel else 0))
    # Later cells may have changed the files, and so be the cause of a failure.
    is_trusted = bool if sequel and sequel.after == len(job.cells) - 1 else _is_measured
    if not all(place in again and is_trusted(_found(again[place], x)) for place, x in waiting):
        second = run_one(replace(job, cells=job.cells[: waiting[-1][0] + 1]))
        if second.fault:
            return replace(run, fault=second.fault)
        again = dict(enumerate(second.cells))
    for place, name in waiting:
        _take(run.cells[place].observed[name], again[place], name, job.is_authors)
    return replace(run, sequel=[])


def add_truth(run: Run, assignment: Assignment) -> None:
    """Give each goal in a run of the author's what the key needs to score a student by it."""
    for seen in (each for cell in run.cells for each in (cell.observed or {}).values()):
        if goal := seen["facets"].get("goal", {}).get(WHOLE, {}).get("goal"):
            goal["truth"] = _truth(goal, assignment)


def _take(own: dict[str, Any], again: CellRun, name: str, is_authors: bool) -> None:
    found = _found(again, name)
    if is_authors and found:
        own |= again.observed[name]
        # A stock complaint may quote the answer, and so whatever the notebook put into it.
        own["check"]["says"] = own["check"]["says"] or _complaint(own)
    elif _is_measured(found):
        own["facets"] = found
    else:
        own["facets"] = facets(problem=exactly(HELD_OUT))


def _found(run: CellRun, name: str) -> dict[str, Any]:
    return _facets(run.observed, name) if run.ending is Ending.FINISHED else {}


def _is_measured(found: dict[str, Any]) -> bool:
    return bool(found) and found.keys().isdisjoint(FAILURES)


def _complaint(seen: dict[str, Any]) -> str:
    subject = seen["check"]["subject"]
    if "goal" not in seen["facets"]:
        return f"On the held-out rows, {subject} gives other results."
    goal = seen["facets"]["goal"][WHOLE]["goal"]
    return (
        f"Refitted on new rows, {subject} does not reach {goal['threshold']:g} "
        f"in {goal['metric'].replace('_', ' ')} on the held-out ones."
    )


def _facets(observed: Any, name: str) -> dict[str, Any]:
    """An observation comes from the notebook's process, so it may be anything."""
    try:
        return dict(observed[name]["facets"])
    except (LookupError, TypeError, ValueError):
        return {}


def _waiting(observed: Any) -> list[str]:
    names = observed if isinstance(observed, dict) else ()
    return [name for name in names if _facets(observed, name) == UNFINISHED]


def _truth(goal: Goal, assignment: Assignment) -> list[float]:
    """A class is given by its place among the sorted classes, as a prediction is."""
    view = View(goal["file"], (goal["target"],), is_split=True)
    known, scored = (half[goal["target"]] for half in view.halves(assignment.private.views[view]))
    if goal["metric"] not in OF_CLASSES:
        return scored.astype(float).tolist()
    classes = pd.Index(sorted(known.unique()))
    if goal["metric"] in OF_PROBABILITIES and len(classes) != 2:
        raise CourseError(
            f"{goal['metric']} needs two classes, and '{goal['target']}' of {goal['file']} has "
            f"{len(classes)}. Use accuracy."
        )
    return classes.get_indexer(scored).tolist()
