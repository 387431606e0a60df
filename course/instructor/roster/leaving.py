"""`course leave`: notes who has left the class, or has come back. Nothing of theirs is removed."""

from dataclasses import replace

from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.roster import Roster
from course.instructor.gradebook.students import refuse_unenrolled
from course.instructor.gradebook.teams import keep_teams


def set_left(folder: CourseFolder, ids: list[str], has_left: bool) -> dict[str, list[str]]:
    """Returns, by assignment, those who come back after their team's work came in."""
    with folder.locked(), connect(folder) as db:
        before = Roster(db).students()
        refuse_unenrolled(ids, [each.id for each in before])
        after = [replace(each, has_left=has_left) if each.id in ids else each for each in before]
        Roster(db).save(after)
        return keep_teams(folder, db, before, after)
