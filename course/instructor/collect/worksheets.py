"""A Moodle zip holds no times. They are in the grading worksheet that `course roster` took."""

import re
from datetime import datetime, timedelta
from functools import cache

from course.errors import CourseError
from course.instructor.collect.history import Evidence
from course.instructor.collect.parcel import Parcel
from course.instructor.roster.store import StoredWorksheet

MINUTES = re.compile(r":(\d\d)")


def date_from_worksheets(
    parcels: list[Parcel], sheets: list[StoredWorksheet]
) -> list[StoredWorksheet]:
    """Give each parcel its worksheet's time. Returns the worksheets that list any of them."""
    used = []
    for sheet in sheets:
        listed = [parcel for parcel in parcels if parcel.sender.key in sheet.participants]
        if listed:
            used.append(sheet)
        for parcel in listed:
            text = sheet.participants[parcel.sender.key].submitted
            if re.search(r"\d", text):
                parcel.time, parcel.evidence = _parse(text), Evidence.WORKSHEET
    return used


def _parse(text: str) -> datetime:
    """Moodle writes the month as a word, in the site's language."""
    numbers_only = re.match(r"(\d\d?)[/.-](\d\d?)[/.-]\d", text)
    two_readings = numbers_only and max(map(int, numbers_only.groups())) <= 12
    minutes = MINUTES.search(text)
    # Parsing is slow, and a class hands in during few different hours.
    hour = _parse_in_any_language(MINUTES.sub(":00", text, count=1))
    if two_readings or not minutes or not hour:
        raise CourseError(
            f"The Moodle worksheet gives '{text}' as a time of submission, which is not one clear "
            "time. Download the worksheet again, and import it without saving it in a spreadsheet."
        )
    return hour + timedelta(minutes=int(minutes[1]))


@cache
def _parse_in_any_language(text: str) -> datetime | None:
    import dateparser

    return dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
