"""One assignment's due dates, and how late a piece of work is against them."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from math import ceil

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.config.settings import SETTINGS_FILE, Settings, suggestion
from course.instructor.gradebook.attempts import Evidence


@dataclass
class Schedule:
    """Every time here is in UTC."""

    folder: CourseFolder
    due: datetime | None
    extensions: dict[str, datetime]
    corrections: dict[str, datetime]
    # The dates are nbgrader's own, since `course.toml` gives none.
    in_gradebook: bool = False

    @property
    def settings(self) -> Settings:
        return self.folder.settings

    @property
    def grace(self) -> timedelta:
        return timedelta(minutes=self.settings.late.grace_minutes if self.settings.late else 0)

    def handed_in(self, time: datetime, evidence: Evidence) -> datetime:
        """When work counts as handed in.

        Canvas says whether work was late and not by how much, so late work gets the least
        lateness that costs anything.
        """
        if self.due is None:
            return time.replace(tzinfo=time.tzinfo or self.settings.time_zone).astimezone(UTC)
        time = self.settings.in_utc(time, "A submission's time in the LMS")
        if evidence is Evidence.MARKED_ON_TIME:
            return min(time, self.due)
        if evidence is Evidence.MARKED_LATE:
            return min(time, self.due + self.grace + timedelta(minutes=1))
        return time

    def lateness(self, student: str, handed_in: datetime | None) -> timedelta:
        """Measured on the course's clock, so that a change to summer time moves no deadline."""
        due = self.extensions.get(student, self.due)
        handed_in = self.corrections.get(student, handed_in)
        if due is None or handed_in is None or handed_in <= due + self.grace:
            return timedelta(0)
        zone = self.settings.time_zone or UTC
        on_the_clock = handed_in.astimezone(zone) - due.astimezone(zone)
        return on_the_clock if on_the_clock > timedelta(0) else handed_in - due

    def penalty(self, student: str, score: float, lateness: timedelta) -> float:
        """What one notebook's score loses."""
        policy = self.settings.late
        if not lateness:
            return 0
        if policy is None:
            lost = self._plugin(student, score, lateness.total_seconds()) or 0
        elif policy.zero_after_days is not None and days(lateness) > policy.zero_after_days:
            lost = score
        else:
            lost = score * policy.percent_per_day / 100 * days(lateness)
        return max(0, min(lost, score))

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


def read_schedules(folder: CourseFolder, students: list[str]) -> dict[str, Schedule]:
    """The schedule of each assignment that `course.toml` dates, checked against the course."""
    settings = folder.settings
    schedules = {
        name: Schedule(folder, settings.in_utc(settings.due[key], f"due.{key}"), {}, {})
        for name, key in _assignments(folder, "due", list(settings.due)).items()
    }
    known = set(students)
    for heading, tables in (("extensions", settings.extensions), ("handed_in", settings.handed_in)):
        for name, key in _assignments(folder, heading, list(tables)).items():
            place = f"{SETTINGS_FILE}: [{heading}.{key}]"
            if name not in schedules:
                raise CourseError(f"{place} needs a due date for {name}. Add one under [due].")
            schedule = schedules[name]
            for student, moment in tables[key].items():
                if student not in known:
                    hint = suggestion(student, students) or " Use the id from `course roster`."
                    raise CourseError(f"{place} names '{student}', who is not enrolled.{hint}")
                moment = settings.in_utc(moment, f"{heading}.{key}.{student}")
                if heading == "handed_in":
                    schedule.corrections[student] = moment
                else:
                    # A class deadline that has moved past an extension holds for everyone.
                    schedule.extensions[student] = max(moment, schedule.due or moment)
    return schedules


def _assignments(folder: CourseFolder, heading: str, keys: list[str]) -> dict[str, str]:
    """The key, as typed, of each assignment that a table names."""
    named: dict[str, str] = {}
    for key in keys:
        try:
            name = folder.assignment(key)
        except CourseError as error:
            raise CourseError(f"{SETTINGS_FILE}: in [{heading}], {error}") from None
        if name in named:
            raise CourseError(
                f"{SETTINGS_FILE}: in [{heading}], '{named[name]}' and '{key}' both mean {name}. "
                "Keep one."
            )
        named[name] = key
    return named
