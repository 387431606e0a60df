"""`course collect`: sends each piece of work to its student, or says why it could not."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from course import datasets
from course.errors import CourseError
from course.instructor.assignment.source import read_assignment
from course.instructor.collect.attempts import Attempts, Delivery, Stored
from course.instructor.collect.repositories import fetch_all
from course.instructor.collect.sorting import SYSTEMS, Matches, match, readings
from course.instructor.collect.sources import open_source
from course.instructor.config.folder import CourseFolder
from course.instructor.gradebook.attempts import Evidence, Receipt
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.deadlines import days
from course.instructor.gradebook.returns import Returns, Upload
from course.instructor.gradebook.roster import Roster, Worksheet
from course.instructor.gradebook.students import Student, id_problem, name_key, refuse_unenrolled
from course.instructor.gradebook.teams import LARGEST_TEAM, Origin, Teams, state_teams
from course.instructor.lms import moodle
from course.instructor.lms.parcel import Channel, Directory, Member, Parcel, Sender, Unusable

_SAMPLE = 9


def collect(
    folder: CourseFolder,
    assignment: str,
    path: Path | None = None,
    student: str | None = None,
    at: datetime | None = None,
) -> "Collection":
    """With `student`, all of `path` is theirs. `at` is when the work came in."""
    if datasets.is_simulated(folder.root):
        raise CourseError(
            "This course folder uses simulated data, so real work would be graded against the "
            "wrong numbers. Collect in a course folder that has the real data (`course data`)."
        )
    stated = at and folder.settings.in_utc(at, "--at")
    if stated and stated > datetime.now(UTC):
        raise CourseError(f"--at {at} is in the future. Give the time that the work came in.")
    with folder.locked():
        with connect(folder) as db:
            students, worksheets = Roster(db).students(), Roster(db).worksheets()
        attempts = Attempts(read_assignment(folder, assignment))
        collector = Collector(attempts, students, worksheets, stated, student)
        if path:
            collector.from_path(path)
        else:
            collector.from_repositories()
        collector.finish()
        with connect(folder) as db:
            for worksheet in collector.used_worksheets.values():
                Roster(db).assign_worksheet(worksheet, assignment)
            Returns(db, assignment).save_uploads(collector.uploads)
    return collector.done


@dataclass
class Collection:
    channel: Channel = Channel.FOLDER
    stored: dict[str, Stored] = field(default_factory=dict)
    late: dict[str, str] = field(default_factory=dict)
    maybe_late: dict[str, str] = field(default_factory=dict)
    # Students with nothing in submitted/, each with the cause where one is known.
    missing: dict[str, str] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    ambiguous: dict[str, list[str]] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)
    unreachable: dict[str, str] = field(default_factory=dict)
    # The members of each team that has work.
    teams: dict[str, list[str]] = field(default_factory=dict)
    # Work that seems to be a group's, and the one member who is known.
    unknown_groups: dict[str, str] = field(default_factory=dict)
    # Students whose team in Moodle's worksheet is not the one that counts.
    other_teams: list[str] = field(default_factory=list)
    # It is teamwork, and nobody has a team.
    lacks_teams: bool = False


class Collector:
    """Takes one assignment's work from one source, and notes what became of each piece."""

    def __init__(
        self,
        attempts: Attempts,
        students: list[Student],
        worksheets: list[Worksheet],
        stated: datetime | None,
        only: str | None,
    ) -> None:
        self.attempts, self.stated, self.only = attempts, stated, only
        self.directory = Directory(students, worksheets, attempts.name, attempts.teams)
        self.used_worksheets: dict[str, Worksheet] = {}
        self.uploads: list[Upload] = []
        self.done = Collection()
        self.causes: dict[str, str] = {}
        self.students = students
        if only is not None:
            ids = [each.id for each in self.students]
            refuse_unenrolled([only], ids)
            self.students = [self.students[ids.index(only)]]

    def from_repositories(self) -> None:
        self.done.channel = Channel.GIT
        students = [each for each in self.students if each.repository]
        students = [each for each in students if self.only or not each.has_left]
        if not students:
            raise CourseError(
                "The roster gives no repository to collect. Name a zip or a folder after the "
                "assignment, or import a roster that has a 'repository' column."
            )
        self.causes = {each.id: "no repository" for each in self.students if not each.repository}
        contents = self.attempts.contents
        for student, fetch in fetch_all(students, contents):
            try:
                commit, committed, files, refused = fetch.result()
            except Unusable as error:
                self.done.unreachable[student.id] = str(error)
                self.causes[student.id] = "unreachable"
                continue
            receipt = replace(self._receipt(f"commit {commit}", Evidence.GIT), committed=committed)
            head = contents.digest(files)
            if files and not refused and head == contents.untouched:
                self.causes[student.id] = "not started"
            else:
                self._store(student.id, [Delivery(files, receipt, refused)], head)
            if student.id not in self.done.stored and not id_problem(student.id):
                self.attempts.note_fetch(student.id, receipt.time)

    def from_path(self, path: Path) -> None:
        with open_source(path) as members:
            parcels, rest, matches = self._sort(members, path.resolve().name)
            if not parcels:
                found = "".join(f" {each.label}: {each.refusal}." for each in rest if each.refusal)
                raise CourseError(
                    f"{path} holds no submissions.{found} Give a zip from Canvas, Moodle or "
                    "Blackboard, or a folder with a subfolder or a notebook for each student."
                )
            self.done.channel = parcels[0].sender.channel
            self.done.unmatched = [*map(str, matches.unmatched)]
            self.done.unmatched += [each.label for each in rest if not each.refusal]
            self.done.ambiguous = {str(sender): ids for sender, ids in matches.ambiguous.items()}
            self.done.refused = [f"{each.label}: {each.refusal}" for each in rest if each.refusal]
            self._refuse_another_homework(path, parcels)
            owned = defaultdict(list)
            receipts = [self._dated(x, matches.students.get(x.sender, [])) for x in parcels]
            self._take_teams(matches)
            for parcel, receipt in zip(parcels, receipts, strict=True):
                for student in matches.students.get(parcel.sender, []):
                    team = matches.teams.get(parcel.sender, "")
                    owned[student].append((parcel, replace(receipt, team=team)))
                if parcel.sender not in matches.students:
                    refused = (each for each in parcel.members if each.refusal)
                    self.done.refused += [f"{each.label}: {each.refusal}" for each in refused]
            for student, own in owned.items():
                self._store(student, [self._open(*each) for each in own])
                if stored := self.done.stored.get(student):
                    self.uploads += [
                        Upload(student, stored.delivered.number, parcel.sender.channel, each.label)
                        for parcel, _ in own
                        if parcel.sender.channel in SYSTEMS
                        for each in parcel.members
                    ]

    def finish(self) -> None:
        """Share each team's work among its members, and note who is late and who is missing."""
        done, teams = self.done, self.attempts.teams
        by_hand = self.only if done.channel is not Channel.GIT and done.stored else None
        for student, current in self.attempts.share_all(by_hand).items():
            if current and teams.name(student):
                done.teams[teams.name(student)] = teams.members(student)
            if stored := done.stored.get(student):
                stored.current = current
        done.lacks_teams = teams.is_teamwork and not teams.by_key
        for each in (each for each in self.students if not each.has_left):
            if not self._has_work(each.id):
                done.missing[each.id] = self.causes.get(each.id, "")
            elif each.id in done.stored:
                self._note_lateness(each.id)

    def _take_teams(self, matches: Matches) -> None:
        """Work that comes under a team's name makes that a team for this assignment."""
        if not matches.teams:
            self._note_unknown_groups(matches)
            return
        names = {id: team for x, team in matches.teams.items() for id in matches.students[x]}
        for sheet in self.used_worksheets.values():
            rows = sheet.participants.values()
            sizes = Counter(row.group for row in rows if row.group)
            names |= {row.student: row.group for row in rows if sizes[row.group] <= LARGEST_TEAM}
        listed = Teams(
            {x.id: names[x.id] for x in self.students if x.id in names and not x.has_left}
        )
        with connect(self.attempts.folder) as db:
            state_teams(self.attempts.folder, db, self.attempts.name, listed.names, Origin.ZIP)
        self.attempts.read_schedule()
        teams = self.attempts.teams
        self.done.other_teams = [
            f"{id}: in {teams.name(id) or 'no team'}, and not in {name or 'none'}"
            for id, name in listed.names.items()
            if name_key(name) != name_key(teams.name(id))
            and teams.members(id) != listed.members(id)
        ]
        for sender, name in list(matches.teams.items()):
            # The team may be known here under an earlier name.
            renamed = {teams.name(id) for id in listed.named(name)}
            members = teams.named(name) or (teams.named(*renamed) if len(renamed) == 1 else [])
            if members:
                matches.students[sender], matches.teams[sender] = members, teams.name(members[0])
            else:
                del matches.students[sender]
                self.done.unmatched.append(str(sender))

    def _note_unknown_groups(self, matches: Matches) -> None:
        """Canvas gives a group's work its name, and the id of just one member."""
        odd = {
            sender.name: student.id
            for sender, ids in matches.students.items()
            for student in self.directory.by_id[ids[0]]
            if sender.channel is Channel.CANVAS and not self.attempts.teams.name(student.id)
            if student.name and student not in self.directory.named(sender.name)
        }
        if 2 * len(odd) > len(matches.students):
            self.done.unknown_groups = odd

    def _has_work(self, student: str) -> bool:
        return self.attempts.folder.path("submitted", self.attempts.name, student).is_dir()

    def _sort(
        self, members: list[Member], origin: str
    ) -> tuple[list[Parcel], list[Member], Matches]:
        """The reading of the source under which most of its work has an owner."""
        options = readings(members, origin)
        from_lms = [each for each in options if each[0] and each[0][0].sender.channel in SYSTEMS]
        if self.only:
            whole = [Parcel(Sender(Channel.FOLDER, self.only), origin, members)] if members else []
            parcels, rest = from_lms[0] if from_lms else (whole, [])
            senders = {parcel.sender for parcel in parcels}
            if len(senders) > 1:
                raise CourseError(
                    f"{origin} holds several students' work. With --student, give only that "
                    "student's notebook or folder."
                )
            return parcels, rest, Matches({sender: [self.only] for sender in senders})
        if not self.students:
            raise CourseError("Nobody is enrolled yet. Import the class with `course roster FILE`.")
        assignment, directory = self.attempts.name, self.directory
        titles = [assignment, assignment.split("-")[0], *self.attempts.contents.stems]
        matched = [
            (parcels, rest, match([parcel.sender for parcel in parcels], directory, titles))
            for parcels, rest in from_lms or options
        ]
        return max(matched, key=lambda each: (len(each[2].students), len(each[0])))

    def _receipt(self, origin: str, unless_stated: Evidence) -> Receipt:
        now = self.attempts.now
        return Receipt(
            origin, now, Evidence.STATED if self.stated else unless_stated, self.stated or now
        )

    def _dated(self, parcel: Parcel, owners: list[str]) -> Receipt:
        sender, receipt = parcel.sender, self._receipt(parcel.origin, Evidence.COLLECTION)
        # Canvas has judged lateness by the date of the member whose id it gives.
        named = self.directory.by_canvas_id.get(sender.key, []) * (sender.channel is Channel.CANVAS)
        by = next((each.id for each in named if each.id in owners), owners[0]) if owners else ""
        receipt = replace(receipt, channel=sender.channel, rank=parcel.rank, by=by)
        if sender.channel is Channel.MOODLE and owners:
            for sheet, row in moodle.rows_of(parcel.sender, self.directory):
                self.used_worksheets[sheet.id] = sheet
                if row.student in owners and (time := moodle.handed_in(row)):
                    return replace(receipt, evidence=Evidence.WORKSHEET, time=time)
        if parcel.evidence is Evidence.COLLECTION or (self.stated and self.only):
            return receipt
        return replace(receipt, evidence=parcel.evidence, time=parcel.time or receipt.time)

    def _open(self, parcel: Parcel, receipt: Receipt) -> Delivery:
        files, refused = self.attempts.contents.read(parcel.members, whole_repository=False)
        return Delivery(files, receipt, refused)

    def _refuse_another_homework(self, path: Path, parcels: list[Parcel]) -> None:
        """One student's wrong notebook is collected, and flagged when it is graded."""
        contents, sample = self.attempts.contents, parcels[:: max(len(parcels) // _SAMPLE, 1)]
        opened = (contents.read(each.members, whole_repository=False)[0] for each in sample)
        ((other, count),) = Counter(map(contents.other_assignment, opened)).most_common(1)
        if other and 2 * count > len(sample):
            raise CourseError(
                f"{path} holds work on {other}, not on {self.attempts.name}, so nothing was "
                f"collected. Run `course collect {other} {path}`, or give the right file."
            )

    def _store(self, student: str, deliveries: list[Delivery], head: str = "") -> None:
        # nbgrader's own commands can enrol any id.
        if problem := id_problem(student):
            self.done.refused.append(f"the id {student!r} {problem}")
            return
        self.done.refused += [line for each in deliveries for line in each.refused]
        last = deliveries[-1]
        deliveries = [each for each in deliveries if each.files]
        if not deliveries and last.refused and not self._has_work(student):
            # With this in place of their work, they read as unreadable and not as missing.
            last.files[PurePosixPath("refused.txt")] = "\n".join(last.refused).encode(
                errors="replace"
            )
            deliveries = [last]
        if not deliveries:
            self.causes[student] = "no file for this assignment"
            return
        by_hand = bool(self.only and not head)
        self.done.stored[student] = self.attempts.store(student, deliveries, by_hand, head)

    def _note_lateness(self, student: str) -> None:
        schedule, current = self.attempts.schedule, self.done.stored[student].current
        if current and student not in schedule.corrections:
            window = schedule.window(current)
            least, most = (days(schedule.lateness(student, time)) for time in window[:2])
            if most and least == most:
                self.done.late[student] = f"{least} day(s), {window.evidence}"
            elif most:
                self.done.maybe_late[student] = f"{schedule.describe(window)}, {window.evidence}"
