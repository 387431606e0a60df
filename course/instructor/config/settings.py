"""Reads `course.toml`, the course's limits and deadlines."""

import tomllib
from contextlib import suppress
from dataclasses import fields
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    create_model,
    model_validator,
)

from course.errors import CourseError
from course.instructor.config import SETTINGS_FILE
from course.instructor.config.limits import Limits
from course.instructor.config.mail import check_sender, check_server
from course.instructor.config.spelling import suggestion

DEFAULT_TITLE = "Regression course"
_AT_THE_TOP = ("title", "time_zone", "public", "readable", "teams")
_MISPLACED = "move {} to the top of the file, above every [heading]"
_DOTTED = 'a name that holds a dot must be in quotes, as in "ann.lee"'
_ADJUSTMENT = 'write a line such as "ann.lee" = { points = -2, reason = "What the student reads." }'


def parse_moment(value: object) -> datetime:
    """A date and time, with or without a zone. A date alone stands for its last second."""
    for kind in (date, datetime):
        if isinstance(value, str):
            with suppress(ValueError):
                value = kind.fromisoformat(value.strip())
    if isinstance(value, dict):
        raise ValueError(_DOTTED)
    if isinstance(value, date) and not 1000 < value.year < 9000:
        # A date that stands for "never" must leave room for a time zone and a grace period.
        value = date(min(max(value.year, 1000), 9000), 1, 1)
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time(23, 59, 59))
    raise ValueError(f"'{value}' is not a date. Write it as 2027-01-18 or 2027-01-18 17:00:00")


def _parse_zone(name: object) -> ZoneInfo:
    # Abbreviations such as EST are zones without summer time, which is seldom what is meant.
    zones = [zone for zone in available_timezones() if "/" in zone or zone == "UTC"]
    if name not in zones:
        hint = suggestion(str(name), zones)
        raise ValueError(f"'{name}' is not a time zone such as 'Europe/Paris' or 'UTC'.{hint}")
    return ZoneInfo(str(name))


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError("this must be a [table] of settings")
        known = list(cls.model_fields)
        for key in table.keys() - known:
            hint = suggestion(key, known) or f" The settings here are {', '.join(known)}."
            hint = f" You must {_MISPLACED.format(key)}." if key in _AT_THE_TOP else hint
            raise ValueError(f"'{key}' is not a setting.{hint}")
        return table


class LatePolicy(_Table):
    percent_per_day: float = Field(0, ge=0, le=100)
    grace_minutes: float = Field(0, ge=0, le=1e6)
    zero_after_days: int | None = Field(None, ge=0)
    left_to_lms: bool = False


class Mail(_Table):
    server: Annotated[str, AfterValidator(check_server)]
    sender: Annotated[str, AfterValidator(check_sender)]
    port: int = Field(587, gt=0, lt=2**16)
    username: str = ""
    # Whether the server speaks TLS from the start, as on port 465, and not after STARTTLS.
    implicit_tls: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_other_keys(cls, table: Any) -> Any:
        if isinstance(table, dict):
            if any("pass" in key.casefold() for key in table):
                raise ValueError("remove the password from this file. `course send` asks for it")
            if not {"server", "sender"} <= table.keys() <= cls.model_fields.keys():
                names = ", ".join(cls.model_fields)
                raise ValueError(f"the settings are {names}, and the first two are needed")
        return table


class Adjustment(_Table):
    points: float
    # The student reads it in their feedback.
    reason: str = Field(pattern=r"\S")


_LIMIT_FIELDS: dict[str, Any] = {
    limit.name: (limit.type, Field(limit.default, gt=0)) for limit in fields(Limits)
}
_LimitsTable = create_model("limits", __base__=_Table, **_LIMIT_FIELDS)


def _parse_limits(table: object) -> Limits:
    return Limits(**_LimitsTable.model_validate(table).model_dump())


Moment = Annotated[datetime, PlainValidator(parse_moment)]


class Settings(_Table):
    """Assignments and students are named here as they were typed."""

    limits: Annotated[Limits, BeforeValidator(_parse_limits)] = Limits()
    time_zone: Annotated[ZoneInfo | None, PlainValidator(_parse_zone)] = None
    # What the site and the students' repository call the course.
    title: str = ""
    # The lectures that go with each assignment, where its name does not tell.
    lectures: dict[str, list[str]] = {}
    # Files of source/ that the author says are for students, whatever they look like.
    public: list[str] = []
    # Folders or files outside an assignment that students' code may read when it is graded.
    readable: list[str] = []
    mail: Mail | None = None
    # The assignments that a team hands in together.
    teams: list[str] = []
    due: dict[str, Moment] = {}
    section_due: dict[str, dict[str, Moment]] = {}
    # By student, for every assignment.
    extra_days: dict[str, Annotated[float, Field(ge=0, le=366)]] = {}
    late: LatePolicy | None = None
    extensions: dict[str, dict[str, Moment]] = {}
    handed_in: dict[str, dict[str, Moment]] = {}
    adjustments: dict[str, dict[str, Adjustment]] = {}
    # The questions of each assignment that everyone gets the points of, or that do not count.
    full_marks: dict[str, list[str]] = {}
    dropped: dict[str, list[str]] = {}

    def in_utc(self, moment: datetime, what: str) -> datetime:
        """Place a moment in time. One without a zone is in the course's; `what` names it."""
        if moment.tzinfo is None and self.time_zone is None:
            raise CourseError(
                f"{what} is {moment}, with no time zone. State the course's zone on the first "
                f'line of {SETTINGS_FILE}, such as time_zone = "America/New_York".'
            )
        return moment.replace(tzinfo=moment.tzinfo or self.time_zone).astimezone(UTC)


def read_settings(root: Path, cell_seconds: float = Limits.cell_seconds) -> Settings:
    """`cell_seconds` is the default for that limit. A notebook's is four times a cell's."""
    file = root / SETTINGS_FILE
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
        if isinstance(limits := tables.setdefault("limits", {}), dict):
            with suppress(TypeError):
                longest = 4 * limits.setdefault("cell_seconds", cell_seconds)
                limits.setdefault("notebook_seconds", max(Limits.notebook_seconds, longest))
        return Settings.model_validate(tables)
    except UnicodeDecodeError:
        raise CourseError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise CourseError(
            f"{file} is not valid TOML: {error}. Put text in straight quotes, and write dates "
            "as 2027-01-18 or, with the seconds, as 2027-01-18 17:00:00."
        ) from None
    except ValidationError as error:
        raise CourseError(f"{file}: " + " ".join(map(_explain, error.errors()))) from None


def _explain(error: Any) -> str:
    place = ".".join(map(str, error["loc"]))
    if error["loc"][:1] == ("adjustments",) and len(error["loc"]) > 2:
        problem = _ADJUSTMENT
    elif error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["loc"][0] == "extra_days" and isinstance(error["input"], dict):
        problem = _DOTTED
    elif error["type"] == "dict_type":
        problem = "this must be a table under a heading, such as [due] or [extensions.hw1]"
    else:
        problem = f"{error['msg'].replace('Input', 'the value')}, not {error['input']!r}"
    if len(error["loc"]) > 1 and error["loc"][-1] in _AT_THE_TOP:
        problem = _MISPLACED.format(error["loc"][-1])
    sentence = f"in {place}, {problem}" if place else problem
    return sentence if sentence.endswith((".", "?")) else f"{sentence}."
