"""Reads the files of a parcel that belong to the assignment, within the course's limits."""

import hashlib
import io
import json
from dataclasses import replace
from pathlib import Path, PurePosixPath

from course.instructor.collect.sources import open_source, zip_members
from course.instructor.config.folder import CourseFolder
from course.instructor.config.limits import MB
from course.instructor.gradebook.students import fold
from course.instructor.lms.parcel import Member, Unusable
from course.instructor.submitted import TIMESTAMP
from course.notebook import ERRATA_FILE, FINGERPRINT_FILE
from course.notebook.cells import Unreadable, is_notebook, read_notebook

Files = dict[PurePosixPath, bytes]
# These change when a student pulls a correction, which is not new work.
CORRECTIONS = (FINGERPRINT_FILE, ERRATA_FILE)


class Contents:
    def __init__(self, folder: CourseFolder, assignment: str) -> None:
        self.limits = folder.settings.limits
        self.assignment = fold(assignment)
        self.others = {fold(name) for name in folder.assignments()} - {self.assignment}
        self.stems = tuple(fold(notebook.stem) for notebook in folder.notebooks(assignment))
        self.untouched = self.digest(read_folder(folder.path("release", assignment)))

    def read(self, members: list[Member], whole_repository: bool) -> tuple[Files, list[str]]:
        """The files that can be taken, and the name and cause of each that cannot."""
        members = self._own(members, whole_repository)
        if not any(is_notebook(member.path.name) for member in members):
            unpacked = [each for member in members for each in self._unzipped(member)]
            members = self._own(unpacked, whole_repository=False)
        files: Files = {}
        refused = []
        taken: set[str] = set()
        room = self.limits.disk_mb * MB
        # Notebooks first, so that a heap of other files cannot crowd them out.
        members.sort(key=lambda member: not is_notebook(member.path.name))
        for at, member in enumerate(members):
            if len(files) == self.limits.files:
                refused.append(
                    f"{member.label} and {len(members) - at - 1} more: "
                    f"past the limit of {self.limits.files} files"
                )
                break
            if not member.refusal and fold(member.path.parts[0]) == TIMESTAMP:
                continue
            try:
                content = self._read(member, room)
            except Unusable as error:
                refused.append(f"{member.label}: {error}")
                continue
            files[_free_name(member.path, taken)] = content
            room -= len(content)
        return files, refused

    def digest(self, files: Files) -> str:
        """Equal for the same work, though a notebook was renamed, run again or saved again."""
        parts = {
            hashlib.sha256(
                _cells(content) if is_notebook(path.name) else bytes(path) + b"\0" + content
            ).digest()
            for path, content in files.items()
            if path.name not in CORRECTIONS
        }
        return hashlib.sha256(b"".join(sorted(parts))).hexdigest()

    def _own(self, members: list[Member], whole_repository: bool) -> list[Member]:
        """The assignment's folder if there is one, and notebooks named after it elsewhere."""
        inside, named, loose = [], [], []
        for member in members:
            folders = [fold(part) for part in member.path.parent.parts]
            if self.assignment in folders and ".." not in folders:
                below = member.path.parts[folders.index(self.assignment) + 1 :]
                inside.append(replace(member, path=PurePosixPath(*below)))
            elif self.others.isdisjoint(folders):
                loose.append(member)
                if is_notebook(member.path.name) and fold(member.path.name).startswith(self.stems):
                    named.append(member)
        return inside + named if inside or whole_repository else loose

    def _unzipped(self, member: Member) -> list[Member]:
        if member.path.suffix.lower() != ".zip":
            return [member]
        room = self.limits.disk_mb * MB
        try:
            inner = zip_members(io.BytesIO(self._read(member, room)), room)
        except Unusable as error:
            return [replace(member, refusal=str(error))]
        return [replace(each, label=f"{member.label}/{each.label}") for each in inner]

    def _read(self, member: Member, room: float) -> bytes:
        if member.refusal:
            raise Unusable(member.refusal)
        if member.size > self.limits.notebook_mb * MB:
            raise Unusable(f"it is larger than the limit of {self.limits.notebook_mb:g} MB")
        if member.size > room:
            raise Unusable(f"it takes the submission past the limit of {self.limits.disk_mb} MB")
        try:
            return member.read()
        except OSError as error:
            raise Unusable(f"it cannot be read ({error.strerror})") from None


def read_folder(path: Path) -> Files:
    """The files of one of the course's own folders, without nbgrader's timestamp."""
    if not path.is_dir():
        return {}
    with open_source(path) as members:
        wanted = [each for each in members if not each.refusal and each.label != TIMESTAMP]
        return {member.path: member.read() for member in wanted}


def _cells(notebook: bytes) -> bytes:
    try:
        typed = [(cell.kind, cell.source.strip()) for cell in read_notebook(notebook).cells]
    except Unreadable:
        return notebook
    return json.dumps([cell for cell in typed if cell[1]]).encode()


def _free_name(path: PurePosixPath, taken: set[str]) -> PurePosixPath:
    """A name that no earlier file or folder has, also where case makes no difference."""
    if any(fold(str(parent)) in taken for parent in path.parents):
        path = PurePosixPath(path.name)
    free, copy = path, 1
    while fold(str(free)) in taken or fold(f"{free}/") in taken:
        copy += 1
        free = path.with_name(f"{path.stem} ({copy}){path.suffix}")
    taken.update([fold(str(free)), *(fold(f"{parent}/") for parent in free.parents)])
    return free
