"""What a test cell does, which depends on who runs it."""

import inspect
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from course.checks.card import Card
from course.checks.corrections import corrections, current_checks
from course.checks.judge import judge
from course.checks.key import Key
from course.checks.observe import Check, observe
from course.errors import CourseError
from course.notebook import FINGERPRINT_FILE, KEYS_FOLDER
from course.state import state
from course.verdict import RECORDED, UNCHECKED, WAIVED, Status

# Set this variable to 1 to have any check fail that is short of full marks.
STRICT = "COURSE_STRICT_CHECKS"


def grade(question: str, *checks: Check) -> Card | None:
    """Check one question. Its points are shared among the things that the checks look at."""
    variables = inspect.currentframe().f_back.f_globals  # type: ignore[union-attr]
    if state.observer is not None:
        state.observer(observe(checks, variables))
        return None
    if os.environ.get("NBGRADER_EXECUTION") == "autograde" or os.environ.get(STRICT):
        return _judge_with_key(question, observe(checks, variables))
    return _judge_visible(question, checks, variables)


def resume() -> None:
    """The grader calls this once the held-out rows lie beside the notebook."""
    if state.observer is not None:
        state.observer(state.observe_waiting())


def _judge_with_key(question: str, observed: dict[str, Any]) -> Card:
    name = state.folder.name
    paths = (parent / KEYS_FOLDER / f"{name}.json" for parent in state.folder.parents)
    path = next(filter(Path.is_file, paths), None)
    if path is None:
        raise CourseError(f"There is no answer key for {name}. Run `course release {name}`.")
    key = Key.read(path).questions[question]
    verdict = judge(key, observed, state.variants)
    state.variants[question] = verdict.variant
    if os.environ.get(STRICT) and verdict.status != Status.RIGHT:
        raise AssertionError(f"{question} is {verdict.status}: {verdict.message}")
    return Card(question, verdict.status, verdict.message, points=verdict.points)


def _judge_visible(question: str, checks: Sequence[Check], variables: dict[str, Any]) -> Card:
    try:
        fingerprint = Key.read(_fingerprint_path())
        if question in fingerprint.waivers:
            return Card(question, WAIVED, fingerprint.waivers[question])
        key = fingerprint.questions[question]
    except (OSError, ValueError, LookupError, TypeError):
        advice = (
            "Run the notebook's first cell, or keep the notebook in its own folder, "
            f"beside the course's {FINGERPRINT_FILE}."
        )
        return Card(question, UNCHECKED, f"The checks for this question were not found. {advice}")
    try:
        observed = observe(current_checks(key, checks), variables)
    except CourseError as error:
        return Card(question, UNCHECKED, str(error))
    if any(id not in observed for id, check in key.checks.items() if not check.hidden):
        advice = "Get the latest files: run `python update.py`, or the notebook's first cell."
        return Card(question, UNCHECKED, f"This cell and {FINGERPRINT_FILE} disagree. {advice}")

    verdict = judge(key, observed, state.variants)
    state.variants[question] = verdict.variant
    used = state.used_data
    other = [name for name, digest in fingerprint.data.items() if used.get(name, digest) != digest]
    if other and verdict.status != Status.NOT_ATTEMPTED:
        problem = f"This is not the {other[0]} data that the checks were made with."
        return Card(question, UNCHECKED, f"{problem} `course data` shows what is in use.")
    card = Card(question, verdict.status, verdict.message, key.hints)
    if verdict.status == Status.RIGHT and any(check.secret for check in key.checks.values()):
        message = "It is well formed. You will learn whether it is right when it is graded."
        card = replace(card, state=RECORDED, message=message)
    elif verdict.status == Status.RIGHT:
        more = "More is checked when it is graded." if key.has_hidden else ""
        card = replace(card, message=f"{verdict.message} {more}".strip(), hints=())
    elif verdict.status == Status.WRONG and verdict.waits_for:
        # The grader may give this answer full marks, which a card has no way to work out.
        card = replace(card, state=UNCHECKED)
    notices = corrections(question, key, fingerprint.errata, variables)
    card = replace(card, message=" ".join([card.message, *notices]).strip())
    if os.environ.get("NBGRADER_EXECUTION") == "validate":
        return replace(card, points=verdict.points)
    return card


def _fingerprint_path() -> Path:
    """Beside the notebook; for an author working in source/, beside its released copy."""
    here = state.folder / FINGERPRINT_FILE
    released = state.folder.parent.parent / "release" / state.folder.name / here.name
    return next(filter(Path.is_file, (here, Path(here.name), released)), here)
