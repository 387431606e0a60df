"""What an instructor puts right: flags, and the name of an assignment."""

import shutil

from course.errors import CourseError
from course.instructor.assignment.source import read_assignment
from course.instructor.collect.attempts import Attempts, Delivery
from course.instructor.collect.contents import read_folder
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook import decisions
from course.instructor.gradebook.attempts import attempts_folder
from course.instructor.gradebook.book import Book
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.flags import ADVICE, Cause
from course.instructor.gradebook.renaming import carry_over
from course.instructor.gradebook.results import graded_assignments, read_facts, work_handed_in
from course.instructor.gradebook.roster import Roster
from course.instructor.gradebook.standing import assess
from course.instructor.submitted import submitters


def settle(
    folder: CourseFolder, name: str, cause: Cause, students: list[str], keep: bool = False
) -> list[str]:
    """Decide for everyone who has a flag of this cause, or for some. Returns who that was."""
    if keep and not ADVICE[cause][2]:
        raise CourseError(f"There is nothing to keep for '{cause}'. Leave out --keep.")
    assignment = read_assignment(folder, name)
    settled, going_back = [], {}
    with folder.locked():
        work = work_handed_in(assignment)
        with connect(folder) as db:
            book = Book(db, name)
            rules, everyone = read_facts(book, assignment, work)
            for facts in (each for each in everyone if not students or each.student in students):
                result = assess(facts, rules)
                flags = [each for each in result.flags if each.cause is cause]
                # Work that has no score has nothing to accept.
                if not flags or result.score is None:
                    continue
                settled.append(facts.student)
                if cause is Cause.ATTEMPT and (keep or facts.history.grounds):
                    going_back[facts.student] = flags[0].rival if keep else None
                    continue
                if keep and cause is Cause.REGRADE:
                    decisions.give_back(book, rules, facts, result)
                for flag in flags:
                    decisions.decide(book, rules, facts, flag, keep, cause)
                # Accepting what these questions now earn is consent to the lower total.
                if not keep and any(flag.questions for flag in flags):
                    (after,) = read_facts(Book(db, name, [facts.student]), assignment, work)[1]
                    left = assess(after, rules).flags
                    if [each.cause for each in left] == [Cause.REGRADE]:
                        decisions.decide(book, rules, after, left[0], keep, cause)
        attempts = Attempts(assignment)
        for student, number in going_back.items():
            attempts.choose(student, number, for_now=True)
        for student in settled if cause is Cause.GONE and not keep else ():
            attempts.remove_pages(student)
    return settled


def unsettle(folder: CourseFolder, name: str, cause: Cause, students: list[str]) -> None:
    with folder.locked():
        with connect(folder) as db:
            decisions.undo(Book(db, name, students or None), cause)
        attempts = Attempts(read_assignment(folder, name))
        for student in (students or submitters(folder, name)) if cause is Cause.ATTEMPT else ():
            if attempts.load(student).grounds:
                attempts.choose(student, None)


def rename(folder: CourseFolder, old: str, new: str) -> None:
    """Carry over all that is stored under an assignment's old name."""
    if old in folder.assignments():
        raise CourseError(f"{old} is still in source/. Rename its folder there first.")
    if old not in graded_assignments(folder) and not submitters(folder, old):
        raise CourseError(f"Nothing is stored under the name {old}. Give its whole name.")
    with folder.locked():
        with connect(folder, writing=False) as db:
            students = {student.id for student in Roster(db).students()}
        attempts = Attempts(read_assignment(folder, new))
        for student in sorted(students | set(submitters(folder, old))):
            _move_work(attempts, student, old)
        shutil.rmtree(folder.path("release", old), ignore_errors=True)
        with connect(folder) as db:
            carry_over(db, old, new)


def _move_work(attempts: Attempts, student: str, old: str) -> None:
    """Work that was already collected under the new name joins the earlier attempts."""
    folder, new = attempts.folder, attempts.name
    moves = {attempts_folder(folder, old, student): attempts_folder(folder, new, student)}
    for step in ("submitted", "autograded", "feedback"):
        moves[folder.path(step, old, student)] = folder.path(step, new, student)
    (history_from, history_to), (submitted_from, submitted_to) = list(moves.items())[:2]
    if not history_from.exists() and not submitted_from.exists():
        return
    later = [
        Delivery(read_folder(history_to / str(attempt.number)), receipt)
        for attempt in attempts.load(student).attempts
        if not attempt.withdrawn
        for receipt in attempt.receipts
    ]
    if history_to.exists():
        # It stays, in case this is interrupted or an attempt in it was withdrawn.
        history_to.rename(history_to.with_name(f"{new}.before-rename"))
    for source, target in moves.items():
        if source.exists() or (later and target == submitted_to):
            shutil.rmtree(target, ignore_errors=True)
        if source.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
    if later:
        attempts.store(student, later)
