"""A student's standing, penalty and total: one pure function of the facts and the rules."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

from course.instructor.gradebook.attempts import Attempt
from course.instructor.gradebook.deadlines import Schedule
from course.instructor.gradebook.records import (
    CellKey,
    Entry,
    Grading,
    QuestionResult,
    Standing,
    StudentResult,
    Worth,
)


@dataclass
class Rules:
    assignment: str
    worth: dict[CellKey, Worth]
    schedule: Schedule


@dataclass
class Facts:
    student: str
    name: str
    # The digest of what lies in submitted/, if anything does.
    content: str | None
    attempts: list[Attempt] = field(default_factory=list)
    # The last grading by `course grade`, and whether the source has changed since.
    grading: Grading | None = None
    outdated: bool = False
    # From nbgrader's tables. There are no entries where there are no scores.
    entries: dict[CellKey, Entry] = field(default_factory=dict)
    timestamp: datetime | None = None
    flagged: bool = False


def assess(facts: Facts, rules: Rules) -> StudentResult:
    max_score = total([each.points for each in rules.worth.values()])
    result = StudentResult(facts.student, facts.name, rules.assignment, Standing.MISSING, max_score)
    grading = facts.grading
    if facts.content is not None and _awaits_grading(facts):
        result.standing = Standing.NOT_GRADED
    elif facts.entries:
        _add_scores(result, facts, rules)
    elif grading and facts.content is not None:
        result.flags = grading.flags
        result.standing = Standing.NOT_GRADED if grading.retry else Standing.UNREADABLE
    return result


def total(points: list[float]) -> float:
    return round(float(sum(points)), 9)


def _awaits_grading(facts: Facts) -> bool:
    if facts.outdated or facts.grading is None:
        return facts.outdated or not facts.entries
    return facts.grading.content != facts.content or (facts.grading.scored and not facts.entries)


def _add_scores(result: StudentResult, facts: Facts, rules: Rules) -> None:
    grading = facts.grading or Grading("")
    result.flags, result.notes = grading.flags if facts.flagged else [], grading.notes
    answers = {(each.result.notebook, each.result.id): each for each in grading.answers}
    earned: dict[str, float] = defaultdict(float)
    for key in (key for key in answers | rules.worth if key in rules.worth):
        worth, answer = rules.worth[key], answers.get(key)
        question = replace(
            answer.result if answer else QuestionResult(*key, 0, None),
            max_points=worth.points,
            written=worth.written,
            points=facts.entries.get(key, Entry()).points,
        )
        commented = answer.commented if answer else [question.id]
        remarks = (facts.entries.get((question.notebook, name), Entry()) for name in commented)
        question.comment = "\n\n".join(each.mark.comment for each in remarks if each.mark.comment)
        earned[question.notebook] += question.points or 0
        # The cell in which a task is answered may be a graded one, worth nothing itself.
        if commented or question.points:
            result.questions.append(question)

    result.submitted = facts.timestamp
    schedule, handed_in = rules.schedule, facts.timestamp
    for attempt in facts.attempts:
        if attempt.stamp == facts.timestamp:
            handed_in = schedule.handed_in(attempt.time, attempt.evidence)
    lateness = schedule.lateness(facts.student, handed_in)
    result.penalty = total([schedule.penalty(facts.student, x, lateness) for x in earned.values()])
    result.score = max(0.0, total([*earned.values(), -result.penalty]))
    waiting = any(entry.waiting for entry in facts.entries.values())
    result.standing = Standing.NEEDS_MARKING if waiting else Standing.GRADED
    if result.flags:
        result.standing = Standing.FLAGGED
