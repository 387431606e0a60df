"""A small course whose commands run in this process, and the files that an LMS writes."""

import csv
import io
import shutil
from contextlib import chdir
from zipfile import ZIP_DEFLATED, ZipFile

from grading.courses import Homework
from support import run
from typer.testing import CliRunner

from course.errors import CourseError
from course.instructor.cli import app

PLAIN = """\
id,first_name,last_name,email
00123,José,Núñez,jose@example.edu
a_lee,Ann,Lee,ann1@example.edu
alee2,Ann,Lee,ann2@example.edu
bo,Bo,"Smith, Jr.",bo@example.edu
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,PS 1 (901),PS 10 (902),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,62.00,5.00,(read only)
"Núñez, José",11,S1,00123,A,4.50,,80.00
"Lee, Ann",12,S2,a_lee,A,,EX,
"Lee, Ann",13,S3,alee2,B,N/A,,
"Smith, Bo",14,S4,bo,B,,,
"Student, Test",99,,0123456789abcdef0123456789abcdef01234567,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 71,José Núñez,jose@example.edu,Submitted,,100.00,Yes,\
"Monday, 2 March 2020, 11:50 PM",-,
Participant 72,Ann Lee,ann1@example.edu,Submitted,,100.00,Yes,"Sunday, 1 March 2020, 9:00 AM",\
"Thursday, 5 March 2020, 9:00 AM",Good
Participant 73,Ann Lee,ann2@example.edu,Submitted,,100.00,Yes,"Tuesday, 3 March 2020, 12:10 AM",-,
Participant 74,Bo Smith,bo@example.edu,No submission,,100.00,Yes,-,-,
"""
GERMAN_MOODLE = """\
ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,\
Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar
Teilnehmer/in71,José Núñez,jose@example.edu,Abgegeben,,"100,00",Ja,"Montag, 2. März 2020, 23:50",-,
Teilnehmer/in72,Ann Lee,ann1@example.edu,Abgegeben,,"100,00",Ja,"Sonntag, 1. März 2020, 09:00",-,
Teilnehmer/in73,Ann Lee,ann2@example.edu,Abgegeben,,"100,00",Ja,"Dienstag, 3. März 2020, 00:10",-,
Teilnehmer/in74,Bo Smith,bo@example.edu,Keine Abgabe,,"100,00",Ja,-,-,
"""
DEADLINE = """\
time_zone = "America/New_York"
[late]
percent_per_day = 10
[due]
ps1 = 2020-03-02
"""


def invoke(root, *args):
    """Run a `course` command in this process, which spares it the imports."""
    with chdir(root):
        return CliRunner().invoke(app, [str(each) for each in args])


def succeed(root, *args):
    done = invoke(root, *args)
    if done.exception:
        raise done.exception
    return done.output


class Term(Homework):
    def invoke(self, *args):
        return invoke(self.root, *args)

    def course(self, *args):
        return succeed(self.root, *args)

    def refusal(self, *args):
        done = self.invoke(*args)
        assert isinstance(done.exception, CourseError), (done.exception, done.output)
        return f"{done.output}{done.exception}"

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def enrol(self, roster=PLAIN, *options):
        return self.course("roster", self.write("roster.csv", roster), *options)

    def collect(self, files, *options):
        return self.course("collect", "ps1", self.write("work.zip", zipped(files)), *options)

    def work(self, mark=""):
        """A right notebook's bytes. Another `mark` makes other work."""
        return self.solved().add("setup", f"# {mark}").encode()

    def collected(self):
        """Every file in submitted/ but the timestamps."""
        top = self.root / "submitted"
        files = (path for path in top.rglob("*") if path.is_file() and path.stem != "timestamp")
        return {path.relative_to(top).as_posix(): path.read_bytes() for path in files}

    def export(self, *options):
        done = self.invoke("export", *options)
        assert done.exception is None, done.exception
        return rows(done.stdout)

    def scores(self):
        return {row["student_id"]: row["score"] for row in self.export()}

    def standings(self):
        return {row["student_id"]: (row["score"], row["status"]) for row in self.export("ps1")}

    def copy(self, root):
        shutil.copytree(self.root, root)
        twin = object.__new__(Term)
        vars(twin).update(vars(self), root=root, source=root / "source" / self.name)
        return twin


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def zipped(files):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def section(output, title):
    """The lines under one of a command's headings."""
    blocks = output.strip().split("\n\n")
    block = next((each for each in blocks if each.startswith(f"{title} (")), "")
    return [line.strip() for line in block.splitlines() if line.startswith("  ")]


IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Simulated"), ("EMAIL", "simulated@example.edu"))
}


def git(*args, cwd, env=None):
    return run("git", *args, cwd=cwd, env=IDENTITY | (env or {})).strip()


def commit(repository, env=None):
    git("add", "--all", cwd=repository)
    git("commit", "-m", "Work", cwd=repository, env=env)
    return git("rev-parse", "HEAD", cwd=repository)
