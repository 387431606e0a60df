"""One assignment's due dates: when an attempt came in, which came last, and what lateness costs."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple

from course.errors import CourseError
from course.instructor.config import SETTINGS_FILE
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.attempts import Attempt, Evidence, History, Receipt
from course.instructor.gradebook.students import Student, name_key, refuse_unenrolled
from course.instructor.gradebook.teams import Teams

# Two looks at a repository that are no further apart than this count as daily collection.
DAILY = timedelta(hours=36)


class Window(NamedTuple):
    """The work came in between these times. The first is None where nothing bounds it."""

    earliest: datetime | None
    latest: datetime | None
    evidence: Evidence = Evidence.STATED

    @property
    def end(self) -> datetime:
        return self.latest or datetime.max.replace(tzinfo=UTC)


@dataclass
class Schedule:
    """Every time here is in UTC."""

    folder: CourseFolder
    due: datetime | None
    extensions: dict[str, datetime]
    corrections: dict[str, datetime]
    # The dates are nbgrader's own, since `course.toml` gives none.
    in_gradebook: bool = False
    # By student, for those whose section has a date of its own.
    by_section: dict[str, datetime] = field(default_factory=dict)
    teams: Teams = field(default_factory=Teams)

    def __post_init__(self) -> None:
        self.policy = self.folder.settings.late
        self.zone = self.folder.settings.time_zone or UTC
        self.grace = timedelta(minutes=self.policy.grace_minutes if self.policy else 0)

    def window(self, attempt: Attempt) -> Window:
        """The same work handed in again is as early as it ever was."""
        return min(map(self.window_of, attempt.receipts), key=lambda each: each.end)

    def window_of(self, receipt: Receipt) -> Window:
        evidence, due = receipt.evidence, self.by_section.get(receipt.by, self.due)
        if due:
            time = self.folder.settings.in_utc(receipt.time, "A submission's time in the LMS")
        else:
            time = receipt.time.replace(tzinfo=receipt.time.tzinfo or self.zone).astimezone(UTC)
        if evidence is Evidence.MARKED_ON_TIME:
            return Window(None, min(time, due or time), evidence)
        if receipt.accepted:
            if due and evidence is Evidence.MARKED_LATE:
                time = min(time, due + self.grace + timedelta(minutes=1))
            return Window(time, time)
        if evidence is Evidence.MARKED_LATE:
            return Window(due and min(time, due + timedelta(seconds=1)), time, evidence)
        if evidence is Evidence.GIT:
            # A commit's date is the student's to set, so it can only show work to be later.
            bounds = [each for each in (receipt.absent, receipt.committed) if each and each <= time]
            earliest = max(bounds, default=None)
            is_daily = receipt.absent and time - receipt.absent <= DAILY
            return Window(earliest, earliest if is_daily and earliest else time, evidence)
        return Window(None if evidence is Evidence.COLLECTION else time, time, evidence)

    def in_order(self, history: History) -> list[Attempt]:
        """The attempts that are not withdrawn, by when each was last handed in."""
        receipts = [receipt for attempt in history.attempts for receipt in attempt.receipts]

        def place(receipt: Receipt) -> tuple[datetime, float, datetime, str]:
            later = [each for each in receipts if _outranks(each, receipt)]
            by_then = min(self.window_of(each).end for each in (receipt, *later))
            return by_then, -len(later), receipt.collected, receipt.sender

        kept = [attempt for attempt in history.attempts if not attempt.withdrawn]
        return sorted(kept, key=lambda each: max(map(place, each.receipts)))

    def surely_before(self, first: Attempt, second: Attempt) -> bool:
        one, other = first.receipts[-1], second.receipts[-1]
        start = self.window_of(other).earliest
        in_git = one.evidence is other.evidence is Evidence.GIT
        return in_git or _outranks(other, one) or bool(start and self.window_of(one).end <= start)

    def due_of(self, student: str) -> datetime | None:
        """A team hands in once, so all its members have the latest of their dates."""
        return max(filter(None, map(self._own_due, self.teams.members(student))), default=None)

    def _own_due(self, student: str) -> datetime | None:
        due, extension = self.by_section.get(student, self.due), self.extensions.get(student)
        if due and (extra := self.folder.settings.extra_days.get(student)):
            due = (due.astimezone(self.zone) + timedelta(days=extra)).astimezone(UTC)
        elif self.in_gradebook:
            return extension or due
        # A deadline that has moved past an extension holds for everyone.
        return due and max(due, extension or due)

    def lateness(self, student: str, handed_in: datetime | None) -> timedelta:
        """Measured on the course's clock, so that a change to summer time moves no deadline."""
        due = self.due_of(student)
        if due is None or handed_in is None or handed_in <= due + self.grace:
            return timedelta(0)
        on_the_clock = handed_in.astimezone(self.zone) - due.astimezone(self.zone)
        return on_the_clock if on_the_clock > timedelta(0) else handed_in - due

    def penalty(self, student: str, score: float, handed_in: datetime | None) -> float:
        """What one notebook's score loses."""
        policy, lateness = self.policy, self.lateness(student, handed_in)
        if not lateness or (policy and policy.left_to_lms):
            return 0
        if policy is None:
            lost = self._plugin(student, score, lateness.total_seconds()) or 0
        elif policy.zero_after_days is not None and days(lateness) > policy.zero_after_days:
            lost = score
        else:
            lost = score * policy.percent_per_day / 100 * days(lateness)
        return max(0, min(lost, score))

    def share_lost(self, student: str, handed_in: datetime | None) -> float:
        """Measured on a huge score, beside which a plugin's fixed penalty is next to nothing."""
        return self.penalty(student, 1e6, handed_in) / 1e6

    def describe(self, window: Window) -> str:
        first, last = (
            each and f"{each.astimezone(self.zone):%Y-%m-%d %H:%M}" for each in window[:2]
        )
        if last is None:
            return "at an unknown time"
        return (
            f"at {last}"
            if first == last
            else f"between {first} and {last}"
            if first
            else f"by {last}"
        )

    @cached_property
    def _plugin(self) -> Callable[[str, float, float], float | None]:
        """The penalty that nbgrader's configuration asks for. Its own default is none."""
        if not self.folder.option("AssignLatePenalties", "plugin_class", None):
            method = self.folder.option("LateSubmissionPlugin", "penalty_method", "none")
            return lambda student, score, seconds: score if method == "zero" else None
        from nbgrader.preprocessors import AssignLatePenalties

        # nbgrader finds a course's own plugin in the course folder.
        sys.path.append(str(self.folder.root))
        try:
            step = AssignLatePenalties(config=self.folder.config)
            step.init_plugin()
        finally:
            sys.path.pop()
        return step.plugin_inst.late_submission_penalty


def days(lateness: timedelta) -> int:
    """A part of a day counts as a day."""
    return ceil(lateness / timedelta(days=1))


def read_schedules(folder: CourseFolder, students: list[Student]) -> dict[str, Schedule]:
    """The schedule of each assignment that `course.toml` dates, checked against the course."""
    in_utc = folder.settings.in_utc
    schedules = {
        name: Schedule(folder, in_utc(moment, f"due.{name}"), {}, {})
        for name, moment in folder.table("due").items()
    }
    refuse_strangers("extra_days", folder.settings.extra_days, students)
    for heading in ("section_due", "extensions", "handed_in"):
        for name, stated in folder.table(heading).items():
            place = f"{heading}.{name}"
            if name not in schedules:
                raise CourseError(
                    f"{SETTINGS_FILE}: [{place}] needs a due date for {name}. Add one under [due]."
                )
            moments = {key: in_utc(each, f"{place}.{key}") for key, each in stated.items()}
            if heading == "section_due":
                schedules[name].by_section = _by_section(place, moments, students)
                continue
            refuse_strangers(place, moments, students)
            if heading == "handed_in":
                schedules[name].corrections = moments
            else:
                schedules[name].extensions = moments
    return schedules


def refuse_strangers(heading: str, table: dict[str, Any], students: list[Student]) -> None:
    refuse_unenrolled(table, [each.id for each in students], f"{SETTINGS_FILE}: [{heading}]")


def _by_section(
    heading: str, moments: dict[str, datetime], students: list[Student]
) -> dict[str, datetime]:
    """Canvas writes "A and B" for a student in two sections, who gets the later of their dates."""
    sections = {
        each.id: {each.section, *re.split(r",? and |, ", each.section)} - {""} for each in students
    }
    known = {name_key(name): name for own in sections.values() for name in own}
    dates: dict[str, datetime] = {}
    for section, moment in moments.items():
        place = f"{SETTINGS_FILE}: [{heading}] names the section '{section}'"
        if name_key(section) not in known:
            choices = ", ".join(sorted(known.values())) or "none; give it a 'section' column"
            raise CourseError(f"{place}, which nobody is in. The roster has: {choices}.")
        if dates.setdefault(name_key(section), moment) != moment:
            raise CourseError(f"{place} twice. Keep one.")
    return {
        student: max(own)
        for student, names in sections.items()
        if (own := [dates[key] for key in map(name_key, names) if key in dates])
    }


def _outranks(one: Receipt, other: Receipt) -> bool:
    if one.rank is None or other.rank is None:
        return False
    return one.channel == other.channel and one.rank > other.rank
