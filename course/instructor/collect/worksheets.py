"""A Moodle zip holds no times. They are in the grading worksheet that `course roster` took."""

import re
from datetime import datetime
from typing import TYPE_CHECKING

from course.errors import CourseError
from course.instructor.collect.history import Evidence
from course.instructor.collect.parcel import Parcel
from course.instructor.roster.store import StoredWorksheet

if TYPE_CHECKING:
    from dateparser.date import DateDataParser


def date_from_worksheets(
    parcels: list[Parcel], sheets: list[StoredWorksheet]
) -> list[StoredWorksheet]:
    """Give each parcel its worksheet's time. Returns the worksheets that list any of them."""
    from dateparser.date import DateDataParser

    used = []
    parser = DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    for sheet in sheets:
        listed = [parcel for parcel in parcels if parcel.sender.key in sheet.participants]
        if listed:
            used.append(sheet)
        for parcel in listed:
            text = sheet.participants[parcel.sender.key].submitted
            if re.search(r"\d", text):
                parcel.time, parcel.evidence = _parse(parser, text), Evidence.WORKSHEET
    return used


def _parse(parser: "DateDataParser", text: str) -> datetime:
    """Moodle writes the month as a word, in the site's language."""
    numbers_only = re.match(r"(\d\d?)[/.-](\d\d?)[/.-]\d", text)
    two_readings = numbers_only and max(map(int, numbers_only.groups())) <= 12
    time = None if two_readings else parser.get_date_data(text).date_obj
    if time is None:
        raise CourseError(
            f"The Moodle worksheet gives '{text}' as a time of submission, which is not one clear "
            "date. Download the worksheet again, and import it without saving it in a spreadsheet."
        )
    return time
