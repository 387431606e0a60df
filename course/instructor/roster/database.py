"""The gradebook as a plain SQLite connection, for statements that span a whole class."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.database import transaction


@contextmanager
def connect(folder: CourseFolder) -> Iterator[sqlite3.Connection]:
    """Its changes are kept whole or not at all. Markers wait meanwhile, so keep it short."""
    with transaction(folder) as wrapped:
        db = wrapped.connection.driver_connection
        if not isinstance(db, sqlite3.Connection):
            raise CourseError("`course` needs an SQLite gradebook. Change CourseDirectory.db_url.")
        try:
            yield db
        except sqlite3.OperationalError as error:
            raise CourseError(f"The gradebook cannot be used, and is unchanged: {error}.") from None
