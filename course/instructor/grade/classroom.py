"""Grades whatever is new or changed in a class, and stores it in batches meanwhile."""

import errno
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from course.checks.key import Key
from course.errors import CourseError
from course.instructor.assignment.source import LECTURES, Assignment, read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.grade.autograded import write_autograded
from course.instructor.grade.earlier import Editions
from course.instructor.grade.runs import GraderFault
from course.instructor.grade.submission import GradedSubmission, grade_submission, run_solution
from course.instructor.gradebook.attempts import Attempt, attempts_folder
from course.instructor.gradebook.book import Book
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.deadlines import Schedule
from course.instructor.gradebook.flags import Cause, Flag
from course.instructor.gradebook.records import Comparison, Grading, Outcome, StudentResult
from course.instructor.gradebook.register import read_editions, register
from course.instructor.gradebook.results import read_facts, read_results, work_handed_in
from course.instructor.gradebook.standing import Facts, awaits_grading, rivals, what_changed
from course.instructor.gradebook.store import store, store_unsolved
from course.instructor.release.keys import conditions_of, current_key
from course.instructor.release.running import open_sandbox
from course.instructor.release.step import release
from course.instructor.sandbox.pool import Sandbox
from course.instructor.submitted import Inventory, take_inventory

# Told how many submissions are done, and how many there are to do.
Progress = Callable[[int, int], None]
_RESUME = "No grade or mark is lost: run `course grade {}` again to finish."
_FULL = (errno.ENOSPC, errno.EDQUOT)
_BATCH_SIZE, _BATCH_SECONDS = 50, 3
_MOST_LINES = 20


def grade_class(
    folder: CourseFolder,
    name: str,
    force: bool = False,
    workers: int | None = None,
    confined: bool = True,
    progress: Progress = lambda done, total: None,
    chosen: Callable[[str], bool] = lambda student: True,
    tell: Callable[[str], None] = lambda line: None,
) -> list[StudentResult]:
    """Returns everyone's result. `tell` gets what the instructor should know of the release."""
    assignment = read_assignment(folder, name)
    _refuse_the_ungradable(assignment)
    with _plain_stops(name), folder.locked(), open_sandbox([assignment], workers, confined) as box:
        # Generating loads nbgrader, which takes as long as the sandbox takes to warm up beside it.
        assignment.outlines  # noqa: B018
        key = current_key(assignment, box)
        try:
            for line in release(assignment, key):
                tell(line)
        except CourseError as error:
            # What may not be handed out can still be graded.
            tell(f"release/ was not updated. {error}")
            register(assignment)
        work = work_handed_in(assignment)
        with connect(folder, writing=False) as db:
            rules, everyone = read_facts(Book(db, name), assignment, work)
        run = _ClassRun(assignment, key, box, work, rules.schedule, conditions_of(assignment, key))
        handed_in = (each for each in everyone if each.student in work and chosen(each.student))
        due = [facts for facts in handed_in if force or not run.is_current(facts)]
        progress(0, len(due))
        if due:
            run.grade_all(due, progress, force)
        return _with_changes(assignment, work, {each.student for each in due})


@dataclass
class _ClassRun:
    assignment: Assignment
    key: Key
    sandbox: Sandbox
    work: dict[str, Inventory]
    schedule: Schedule
    conditions: dict[str, str]
    editions: Editions = field(default_factory=Editions)

    def is_current(self, facts: Facts) -> bool:
        """Whether its last grading is whole, and of this work under these conditions."""
        grading, attempt = facts.grading, self._attempt(facts)
        if awaits_grading(facts) or grading.retry or grading.conditions != self.conditions:
            return False
        if not grading.scored:
            return True
        graded = self.assignment.folder.path("autograded", self.assignment.name, facts.student)
        return all((graded / f"{stem}.ipynb").is_file() for stem in self.assignment.sources) and (
            not attempt or (attempt is facts.attempt and not self._uncompared(facts, grading))
        )

    def grade_all(self, due: list[Facts], progress: Progress, force: bool) -> None:
        folder, name = self.assignment.folder, self.assignment.name
        self.editions = Editions(self.assignment, read_editions(self.assignment))
        self.assignment.run_files  # noqa: B018
        batch, stored_at = {}, time.monotonic()
        # While some threads wait for the sandbox, others prepare and score.
        threads = ThreadPoolExecutor(2 * self.sandbox.workers)
        try:
            self._solution = threads.submit(run_solution, self.assignment, self.key, self.sandbox)
            students = {threads.submit(self._grade, facts, force): facts.student for facts in due}
            try:
                unsolved = self._solution.result().unsolved
            except GraderFault as fault:
                raise CourseError(f"The solution could not be run. {fault}") from None
            with connect(folder) as db:
                store_unsolved(Book(db, name), unsolved)
            for done, future in enumerate(as_completed(students), start=1):
                batch[students.pop(future)] = future.result()
                progress(done, len(due))
                is_time = time.monotonic() > stored_at + _BATCH_SECONDS
                if is_time or len(batch) == _BATCH_SIZE or not students:
                    with connect(folder) as db:
                        store(db, self.assignment, self.work, batch)
                    batch, stored_at = {}, time.monotonic()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _grade(self, facts: Facts, force: bool) -> Grading:
        """Whatever goes wrong with one submission, the others are graded."""
        inventory, last = self.work[facts.student], facts.grading
        has_scores = bool(facts.entries) and not facts.is_void
        try:
            done = self._run(inventory)
            grading = done.grading
            # What is left of a damaged submission counts, unless it would replace a good one.
            if (
                done.damaged
                and has_scores
                and not (last.scored and last.content == grading.content)
            ):
                grading = Grading(grading.content, flags=grading.flags)
            if grading.answers:
                reusable = not force and not last.retry and last.conditions == self.conditions
                self._compare(facts, grading, last.compared if reusable else {})
                graded = self.assignment.folder.path(
                    "autograded", self.assignment.name, facts.student
                )
                write_autograded(graded, self.assignment, done)
        except Exception as error:
            if isinstance(error, CourseError) or getattr(error, "errno", None) in _FULL:
                raise
            cause = str(error) if isinstance(error, GraderFault) else repr(error)
            fault = Flag(Cause.FAULT, f"Grader fault: {cause[:500]} The next run will try again.")
            grading = Grading(inventory.digest, flags=[fault], retry=True)
        if not grading.answers and has_scores:
            cause = grading.flags[-1].cause if grading.flags else Cause.NOTEBOOK
            grading.flags.append(Flag(cause, "The last good result stays."))
        grading.flags = list(dict.fromkeys(grading.flags))
        grading.notes = list(dict.fromkeys(grading.notes))[:_MOST_LINES]
        grading.conditions = self.conditions
        return grading

    def _run(self, inventory: Inventory) -> GradedSubmission:
        done = grade_submission(self.assignment, self.key, inventory, self.sandbox, self.editions)
        # An honest answer may look forged, as when the question asks for a function called `sum`.
        excused = tuple(f"but {each}." for each in self._solution.result().suspicions)
        flags = done.grading.flags
        done.grading.flags = [
            x for x in flags if not (x.cause is Cause.FORGERY and x.text.endswith(excused))
        ]
        return done

    def _attempt(self, facts: Facts) -> Attempt | None:
        """The attempt that lies in submitted/, unless that was put there by hand."""
        return facts.history.find(facts.history.current, facts.stated)

    def _compare(self, facts: Facts, grading: Grading, known: dict[int, Comparison]) -> None:
        """Also grade the other attempts that bear on this one's score."""
        if attempt := self._attempt(facts):
            folder = self.assignment.folder
            grading.attempt = attempt.number
            grading.compared = known | {attempt.number: _comparison(grading)}
            for rival in self._uncompared(facts, grading):
                files = attempts_folder(folder, self.assignment.name, facts.student) / str(
                    rival.number
                )
                inventory = take_inventory(files, folder.settings.limits, folder.ignored)
                grading.compared[rival.number] = _comparison(self._run(inventory).grading)

    def _uncompared(self, facts: Facts, grading: Grading) -> list[Attempt]:
        attempt = self._attempt(facts)
        if not attempt or attempt.number not in grading.compared:
            return [attempt] if attempt else []
        is_blank = not grading.compared[attempt.number].worth
        others = rivals(facts.student, facts.history, attempt, self.schedule, is_blank)
        return [each for each in others if each.number not in grading.compared]


def _comparison(grading: Grading) -> Comparison:
    results = ((each.result, each.work) for each in grading.answers)
    return Comparison(
        Outcome(x.id, work if x.points is None else x.points, x.max_points) for x, work in results
    )


def _with_changes(
    assignment: Assignment, work: dict[str, Inventory], graded: set[str]
) -> list[StudentResult]:
    results = read_results(assignment.folder, assignment.name)
    with connect(assignment.folder, writing=False) as db:
        everyone = read_facts(Book(db, assignment.name), assignment, work)[1] if graded else []
    regraded = {each.student: each for each in everyone if each.student in graded}
    for place, result in enumerate(results):
        facts = regraded.get(result.student)
        if facts and (before := facts.before) and before.score != result.score:
            results[place] = replace(
                result, was=before.score, why=what_changed(before, facts.grading)
            )
    return results


def _refuse_the_ungradable(assignment: Assignment) -> None:
    outlines = assignment.source_outlines.values()
    if assignment.name == LECTURES:
        raise CourseError("The lectures are not graded. Name a homework.")
    if not any(outline.questions for outline in outlines):
        raise CourseError(
            f"No cell of {assignment.name} carries points. Mark its tests with nbgrader's toolbar."
        )
    for outline in outlines:
        language = outline.metadata.get("kernelspec", {}).get("language", "python")
        if not language.casefold().startswith("python"):
            raise CourseError(
                f"{outline.stem}.ipynb is in {language}, and `course grade` runs only Python. "
                "Grade it with nbgrader, in a course folder of its own."
            )


@contextmanager
def _plain_stops(name: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise CourseError(f"Interrupted. {_RESUME.format(name)}") from None
    except OSError as error:
        if error.errno not in _FULL:
            raise
        raise CourseError(f"The disk is full. Free some space. {_RESUME.format(name)}") from error
