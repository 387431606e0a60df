"""Opens the gradebook, and makes the rows that nbgrader expects to find."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader.api import Base, new_uuid
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import Connection, Engine, Table, create_engine, event, inspect, select
from sqlalchemy.exc import DatabaseError

from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook import tables


@contextmanager
def connect(folder: CourseFolder) -> Iterator[Engine]:
    """The folder's gradebook, created if there is none."""
    engine = create_engine(folder.coursedir.db_url)
    if engine.name == "sqlite":
        # Python's driver would commit each CREATE by itself, and a crash would leave half a schema.
        # IMMEDIATE waits for a marker's write to end, where a later upgrade of the lock would fail.
        event.listen(engine, "begin", lambda db: db.exec_driver_sql("BEGIN IMMEDIATE"))
    try:
        with engine.begin() as db:
            _create_tables(db)
        yield engine
    except DatabaseError as error:
        raise CourseError(
            f"The gradebook {engine.url.database} cannot be used: {error.orig}. "
            "What it held is unchanged. Mend that (free some disk space, close other programs "
            "that hold it, or run `nbgrader db upgrade` on an old one) and run this again."
        ) from error
    finally:
        engine.dispose()


@contextmanager
def transaction(folder: CourseFolder) -> Iterator[Connection]:
    """A connection whose changes are kept whole or not at all."""
    with connect(folder) as engine, engine.begin() as db:
        yield db


def ensure_rows(db: Connection, table: Table, **keys: Collection[str]) -> dict[Any, str]:
    """Give the table a row for each combination of these columns' values. Returns their ids."""
    columns = [table.c[name] for name in keys]
    wanted = (column.in_(list(keys[column.name])) for column in columns)
    ids = {row[1:]: row[0] for row in db.execute(select(table.c.id, *columns).where(*wanted))}
    rows = []
    for key in product(*keys.values()):
        if key not in ids:
            rows.append({"id": new_uuid()} | dict(zip(keys, key, strict=True)))
            ids[key] = rows[-1]["id"]
    if rows:
        db.execute(table.insert(), rows)
    return ids


def _create_tables(db: Connection) -> None:
    present = set(inspect(db).get_table_names())
    for metadata in (Base.metadata, tables.extras):
        if not present.issuperset(metadata.tables):
            metadata.create_all(db)
    if not present:
        MigrationContext.configure(db).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
