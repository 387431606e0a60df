"""Seeded random terms, against a small model of what each student deserves.

`TERMS=200 STEPS=30 pytest -s grader_tests/term/test_random_terms.py` plays longer.
"""

import json
import math
import os
import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

import pytest
from grading.courses import homework, question
from support import write_notebook
from term.helpers import section, zipped

TERMS, STEPS = int(os.environ.get("TERMS", 3)), int(os.environ.get("STEPS", 14))
STUDENTS = ["ann", "bo", "cy"]
START = datetime(2020, 3, 1)
CAUSES = ["attempt", "regrade", "points"]


class Work(NamedTuple):
    total: int
    spread_is_right: bool
    essay: str
    remark: int


class Model:
    """What is true, kept without any of the product's code."""

    def __init__(self, channel):
        self.channel = channel
        self.due, self.lenient, self.essay_points = START + timedelta(days=2), False, 8
        # For each student and piece of work: every time that it is known to have come in.
        self.seen = defaultdict(lambda: defaultdict(set))
        self.late_in_canvas = {}
        self.withdrawn, self.chosen, self.marks = set(), {}, {}

    def in_order(self, student):
        kept = [work for work in self.seen[student] if (student, work) not in self.withdrawn]
        return sorted(kept, key=lambda work: max(self.seen[student][work]))

    def current(self, student):
        return self.chosen.get(student) or next(reversed(self.in_order(student)), None)

    def automatic(self, work):
        return (
            (work.total == 30 or (self.lenient and work.total == 31)) + 2 + 4 * work.spread_is_right
        )

    def days_late(self, student, work):
        first = min(self.seen[student][work])
        if self.channel == "canvas":
            return math.inf if self.late_in_canvas[first] else 0
        return max(0, math.ceil((first - self.due) / timedelta(days=1)))

    def score(self, student):
        """None where no score can be final."""
        work = self.current(student)
        if work is None or (work.essay and (student, work.essay) not in self.marks):
            return None
        last_of_each_day = {self.days_late(student, x): x for x in self.in_order(student)}
        days = min(
            self.days_late(student, each)
            for each in (work, *last_of_each_day.values())
            if (self.automatic(each), each.essay) == (self.automatic(work), work.essay)
        )
        earned = self.automatic(work) + self.marks.get((student, work.essay), 0) * self.essay_points
        return None if days == math.inf and earned else earned * max(0, 1 - min(days, 10) / 10)


class Player:
    def __init__(self, term, seed):
        self.term, self.rng = term, random.Random(seed)
        self.model = Model(["blackboard", "canvas", "folder"][seed % 3])
        self.now, self.latest, self.downloads = START, {}, []
        self.renumbered = False
        self.finals, self.counts, self.given = {}, Counter(), set()
        term.enrol("id,name\n" + "".join(f"{id},{id.title()} Lee\n" for id in STUDENTS))
        self.write_settings()

    def run(self, *command):
        """Every command is given twice, and the second time must change nothing."""
        self.term.course(*command)
        first = self.state()
        self.term.course(*(word for word in command if word != "--force"))
        assert self.state() == first, command

    def state(self):
        graded = self.term.sql("SELECT count(*) FROM course_member") != [(0,)]
        return self.term.collected(), self.term.export("ps1") if graded else []

    def write_settings(self):
        self.term.write(
            "course.toml",
            f'time_zone = "UTC"\n[late]\npercent_per_day = 10\n[due]\nps1 = {self.model.due}',
        )

    def notebook(self, work):
        made = self.term.solved().write("q1-answer", f"total = {work.total}  # {work.remark}")
        made.write("q3-answer", "spread = 8" if work.spread_is_right else "spread = 1")
        return (made.write("q4", work.essay) if work.essay else made).encode()

    def resubmit(self):
        rng = self.rng
        for student in rng.sample(STUDENTS, rng.randint(1, 3)):
            self.now += timedelta(hours=rng.randint(1, 20), minutes=7)
            essay = rng.choice(["", "Rent.", "Rent.", "Wages."])
            work = Work(rng.choice([30, 30, 31, 1]), rng.random() < 0.7, essay, rng.randrange(2))
            # A folder gives no proof that a student went back to earlier work.
            if self.model.channel == "folder":
                work = work._replace(remark=self.counts["hand-ins"])
            self.counts["hand-ins"] += 1
            self.latest[student] = self.now, work
            self.model.late_in_canvas[self.now] = self.now > self.model.due
        self.downloads.append((self.now, dict(self.latest)))
        if rng.random() < 0.8:
            self.collect(self.downloads[-1])

    def collect_an_older_zip(self):
        self.collect(self.rng.choice(self.downloads))

    def collect(self, download):
        (downloaded, latest), model, files = download, self.model, {}
        for student, (time, work) in latest.items():
            upload = f"{STUDENTS.index(student) + 1}_{(time - START) // timedelta(minutes=1)}"
            name = {
                "blackboard": f"PS1_{student}_attempt_{time:%Y-%m-%d-%H-%M-%S}_ps1.ipynb",
                "canvas": f"lee{student}_{'LATE_' * model.late_in_canvas[time]}{upload}_ps1.ipynb",
                "folder": f"{student}/ps1.ipynb",
            }[model.channel]
            files[name] = self.notebook(work)
            times = model.seen[student][work]
            if model.channel == "folder":
                model.seen[student][work] = {min([*times, downloaded])}
            else:
                times.add(time)
        at = ["--at", downloaded] if model.channel == "folder" else []
        self.run("collect", "ps1", self.term.write("work.zip", zipped(files)), *at)

    def grade(self):
        self.run("grade", "ps1", *["--force"] * (self.rng.random() < 0.3))

    def mark(self, everyone=False):
        for row in self.state()[1]:
            student, work = row["student_id"], self.model.current(row["student_id"])
            # An essay that was marked and then erased goes back to the marker too.
            was_marked = any(who == student for who, _ in self.model.marks)
            if (
                row["score"]
                and (work.essay or was_marked)
                and (everyone or self.rng.random() < 0.7)
            ):
                share = self.rng.choice([0, 0.5, 1]) if work.essay else 0
                essay = "q7" if self.renumbered else "q4"
                live = question(self.term.results()[student], essay).points
                is_marked = (student, work.essay) in self.model.marks
                if is_marked and live == share * self.model.essay_points:
                    continue  # Typing the same number again is no new mark.
                self.model.marks[student, work.essay] = share
                self.term.mark(student, essay, share * self.model.essay_points)
                self.finals.pop(student, None)

    def edit_the_source(self):
        model, edit = self.model, self.rng.choice(["test", "points", "ids"])
        model.lenient ^= edit == "test"
        model.essay_points = 12 - model.essay_points if edit == "points" else model.essay_points
        self.renumbered ^= edit == "ids"
        cells = {each["id"]: each for each in homework("plain")}
        cells["q4"]["metadata"]["nbgrader"]["points"] = model.essay_points
        if model.lenient:
            cells["q1"]["source"] = cells["q1"]["source"].replace("== 30", "in (30, 31)")
        text = json.dumps(list(cells.values()))
        if self.renumbered:
            for old, new in ("47", "34", "23"):
                text = text.replace(f'"q{old}', f'"q{new}').replace(f"ion {old}", f"ion {new}")
        write_notebook(self.term.source / self.term.file, json.loads(text))
        if self.rng.random() < 0.5:
            self.run("release")

    def move_the_deadline(self):
        if self.model.channel != "canvas":
            self.model.due = START + timedelta(days=self.rng.randint(0, 6))
            self.write_settings()
            self.finals.clear()

    def choose_or_withdraw(self):
        model, student = self.model, self.rng.choice(STUDENTS)
        if works := list(model.seen[student]):
            number = self.rng.randrange(len(works))
            work, option = works[number], self.rng.choice(["--withdraw", "--choose"])
            if option == "--choose":
                model.withdrawn.discard((student, work))
                model.chosen[student] = work
            else:
                model.withdrawn.add((student, work))
                model.chosen = {k: v for k, v in model.chosen.items() if (k, v) != (student, work)}
            self.run("attempts", "ps1", student, option, number + 1)
            self.finals.pop(student, None)

    def settle(self, cause=None):
        if before := self.state()[1]:
            self.run("settle", "ps1", cause or self.rng.choice(CAUSES))
            for row in (each for each in before if each["status"] == "flagged"):
                self.finals.pop(row["student_id"], None)

    def check(self):
        for row in self.state()[1]:
            student = row["student_id"]
            self.counts[row["status"]] += 1
            if row["status"] == "missing":
                assert self.model.current(student) is None
            if row["status"] == "graded":
                assert float(row["score"]) == pytest.approx(self.model.score(student)), row
                share = float(row["score"]) / float(row["max_score"])
                assert share >= self.finals.get(student, 0) - 1e-9, f"{student} fell unasked"
                self.finals[student] = share
        for student, works in self.model.seen.items():
            kept = self.term.root.glob(f"attempts/{student}/ps1/*/ps1.ipynb")
            assert {path.read_bytes() for path in kept} == set(map(self.notebook, works))

    def finish(self):
        """With every flag settled and every essay marked, every score that can be final is."""
        self.grade()
        for row in self.state()[1]:
            work = self.model.current(row["student_id"])
            # No mark is lost: one given to this text, however long ago, is in force.
            if work and (row["student_id"], work.essay) in self.model.marks:
                assert row["unmarked_points"] == "0" and row["status"] != "needs marking", row
        self.mark(everyone=True)
        for cause in CAUSES:
            self.settle(cause)
        self.check()
        flagged = section(self.term.course("status", "ps1", "--all"), "Flagged: time")
        for row in self.state()[1]:
            if row["status"] not in ("graded", "missing"):
                assert self.model.channel == "canvas" and row["student_id"] in str(flagged), row


@pytest.mark.parametrize("seed", range(int(os.environ.get("FIRST", 0)), TERMS))
def test_each_final_score_is_the_models_and_nothing_is_lost(term, seed):
    player = Player(term, seed)
    player.resubmit()
    player.collect_an_older_zip()
    steps = {
        player.resubmit: 4,
        player.grade: 5,
        player.mark: 4,
        player.collect_an_older_zip: 2,
        player.edit_the_source: 2,
        player.settle: 2,
        player.move_the_deadline: 1,
        player.choose_or_withdraw: 1,
    }
    for step in player.rng.choices(list(steps), list(steps.values()), k=STEPS):
        step()
        player.check()
    player.finish()
    print(f"\nterm {seed}: {dict(player.counts)}")
    assert player.counts["graded"] + player.counts["flagged"]
