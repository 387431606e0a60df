"""Sets up the demo's own course folder, and checks the grades that come out of it."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

from course import datasets
from course.errors import CourseError
from course.instructor.assignment.source import Assignment, read_assignment
from course.instructor.config import SETTINGS_FILE
from course.instructor.config.folder import CONFIG_FILE, STEPS, CourseFolder
from course.instructor.demo.students import SimulatedStudent, hand_in, simulate_class
from course.instructor.gradebook.records import StudentResult
from course.instructor.roster.enrol import import_roster
from course.instructor.starter import MATERIAL, bundled_course, copy_course
from course.notebook import KEYS_FOLDER

# Marks a folder as the demo's own, and lists its students.
ROSTER_FILE = "simulated-class.csv"


@dataclass(frozen=True)
class Demo:
    folder: CourseFolder
    assignment: Assignment
    students: list[SimulatedStudent]

    def misgraded(self, results: list[StudentResult]) -> list[str]:
        """A line for each student whose score is not the planted one."""
        scores = {result.student: result.score for result in results}
        planted = {each.id: each.planted_score(self.assignment) for each in self.students}
        return [
            f"{id}: planted {points:g}, graded {scores.get(id)}"
            for id, points in planted.items()
            if (score := scores.get(id)) is None or not math.isclose(score, points)
        ]


def stage_demo(homework: str, size: int, seed: int, target: Path) -> Demo:
    """Copy the course in the working folder, or else the bundled one, and simulate a class."""
    here = (path for path in (Path.cwd(), *Path.cwd().parents) if (path / CONFIG_FILE).is_file())
    origin = CourseFolder(next(here, bundled_course()))
    assignment = read_assignment(origin, origin.assignment(homework))
    if not assignment.questions:
        raise CourseError(
            f"{assignment.name} has no question that uses `course.checks`, so there are no "
            "answers to simulate. Choose a homework, such as hw5."
        )
    target = target.resolve()
    _clear(target, origin)
    # Without course.toml, the real class's deadlines and extensions stay behind.
    material = tuple(name for name in (*MATERIAL, KEYS_FOLDER) if name != SETTINGS_FILE)
    own_data = tuple(assignment.data_files(assignment.own_data))
    copy_course(origin.root, target, material + own_data)
    students = list(simulate_class(assignment, size, seed))
    rows = [f"{each.id},Simulated,Student {each.id.removeprefix('sim')}\n" for each in students]
    (target / ROSTER_FILE).write_text("id,first_name,last_name\n" + "".join(rows))
    folder = CourseFolder(target)
    _refuse_outside_paths(folder, target)
    if not all(map(datasets.is_present, filter(datasets.is_downloaded, assignment.named_data))):
        datasets.simulate(target)
    import_roster(folder, target / ROSTER_FILE)
    assignment = read_assignment(folder, assignment.name)
    for student in students:
        hand_in(assignment, student)
    return Demo(folder, assignment, students)


def _clear(target: Path, origin: CourseFolder) -> None:
    """Remove an earlier demo, unless someone has put it to real use since."""
    roster = target / ROSTER_FILE
    if not roster.is_file():
        return
    if Path.cwd().is_relative_to(target) or origin.root.is_relative_to(target):
        raise CourseError(f"The demo cannot replace {target} from inside it. Choose another --dir.")
    simulated = {line.split(",")[0] for line in roster.read_text().splitlines()}
    strangers = [path.name for path in target.glob("submitted/*") if path.name not in simulated]
    if strangers or (target / ".git").exists():
        found = f"work by {strangers[0]}" if strangers else "a git repository"
        raise CourseError(f"{target} holds {found}, which is not the demo's. Choose another --dir.")
    shutil.rmtree(target)


def _refuse_outside_paths(folder: CourseFolder, target: Path) -> None:
    paths = [*map(folder.step, STEPS), folder.database]
    if not all(path.resolve().is_relative_to(target) for path in paths):
        raise CourseError(
            f"{CONFIG_FILE} names a gradebook or folder outside the course, which a demo must not "
            "touch. Run the demo outside this course folder, or make those paths relative."
        )
