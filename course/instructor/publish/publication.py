"""Gathers a publication and commits it."""

import re
from dataclasses import dataclass
from pathlib import Path

from course import datasets
from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.publish import units
from course.instructor.publish.errata import keep_published
from course.instructor.publish.repository import Repository
from course.instructor.publish.scaffold import data_files, scaffold
from course.instructor.publish.target import refuse_inside_course
from course.instructor.release.fingerprint import ERRATA_FILE


@dataclass(frozen=True)
class Publication:
    # Notebooks that students get for the first time, and those whose changes went into errata.
    added: list[str]
    corrected: list[str]
    committed: bool
    url: str


def publish(folder: CourseFolder, target: Path, names: list[str], url: str = "") -> Publication:
    if datasets.is_simulated(folder.root):
        raise CourseError(
            "This course folder uses simulated data, which students must not get. "
            "Delete its .simulated folder, run `course data`, and publish again."
        )
    refuse_inside_course(folder, target)
    repository = Repository(target)
    # A remote's address may hold the instructor's token.
    url = re.sub(r"^(https?://)[^/]*@", r"\1", url or repository.url or repository.origin())
    chosen = units.choose(folder, names, repository.names)
    files = scaffold(url) | data_files(units.data_sets(chosen), folder.root)
    reserved = {name.partition("/")[0] for name in files}
    corrected = []
    with folder.locked():
        for unit, notebooks in chosen.items():
            if unit in reserved:
                raise CourseError(f"A published repository needs the name {unit}. Rename it.")
            released = units.unit_files(folder, unit, notebooks)
            kept, changed = keep_published(unit, released, repository)
            files |= {f"{unit}/{name}": content for name, content in kept.items()}
            corrected += [f"{unit}/{name}" for name in changed]
        added = [name for name in files if name.endswith(".ipynb") and name not in repository.names]
        # Students' notebooks may rely on any other file that they were once given.
        retired = [
            name
            for name in repository.hashes
            if name not in files and (name.startswith("course/") or name.endswith(ERRATA_FILE))
        ]
        stems = ", ".join(Path(name).stem for name in added)
        message = f"Publish {stems}" if added else "Update the course's files"
        committed = repository.commit(files, retired, url, message)
    return Publication(added, corrected, committed, url)
