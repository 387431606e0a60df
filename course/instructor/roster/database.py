"""Temporary."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from course.instructor.folder import CourseFolder


@contextmanager
def connect(folder: CourseFolder) -> Iterator[sqlite3.Connection]:
    if not (folder.root / "gradebook.db").exists():
        from nbgrader.api import Gradebook

        Gradebook(folder.coursedir.db_url).close()
    with closing(sqlite3.connect(folder.root / "gradebook.db", timeout=30)) as db, db:
        yield db
