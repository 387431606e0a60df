"""Seeded random edits and bytes, each made one student of a class that is graded once."""

import json
import random

import pytest
from grading.courses import ANSWERS, POINTS, Homework
from support import cell

from course.instructor.grade.classroom import grade_class

WRONG = {"q1": "total = 1", "q2": "def mean(values):\n    return 0", "q3": "spread = 1"}
ODD_VALUES = [None, True, -1, 1e400, "", "q1", "\ud800", "\0", [], [[1]], {}, {"grade_id": []}]


def harmless_edit(work, rng):
    ids = [each["id"] for each in work.cells]
    original = rng.choice([id for id in ids if not id.startswith("new")])
    # A cell added to a written question is an answer to it, which is not harmless.
    place = rng.choice(ids[: ids.index("q4-prompt")] or ids)
    match rng.choice(["add", "duplicate", "move", "delete", "retype", "strip"]):
        case "add":
            work.add(place, *rng.choice([("scratch = 1",), ("1 / 0",), ("Hmm.", "markdown")]))
        case "duplicate":
            work.duplicate(original)
        case "move" if original not in (place, "q4-prompt"):
            work.move(original, after=place)
        case "delete" if original not in (*ANSWERS, "title", "q4-prompt"):
            work.delete(original)
        case "retype" if original in (*POINTS, "setup"):
            work.retype(original, "raw")
        case "strip":
            work[original]["metadata"] = {}


@pytest.mark.parametrize("form", ["plain", "checked"])
def test_harmless_edits_keep_the_score(tmp_path, form):
    hw, expected = Homework(tmp_path, form), {}
    for seed in range(60):
        rng, work = random.Random(f"{form} {seed}"), hw.solved()
        mistake = rng.choice([None, "q1", "q3"])
        if mistake:
            work.write(f"{mistake}-answer", WRONG[mistake])
        for step in range(rng.randint(1, 5)):
            harmless_edit(work, rng)
            for each in work.cells:
                each["id"] += f"-{step}" * each["id"].startswith("new")
        hw.hand_in(str(seed), work)
        expected[str(seed)] = sum(POINTS.values()) - POINTS.get(mistake, 0)
    assert {each.student: each.score for each in grade_class(hw.folder, hw.name)} == expected


def corrupt_value(value, rng):
    if rng.random() < 0.02:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: corrupt_value(each, rng) for key, each in value.items()}
    return [corrupt_value(each, rng) for each in value] if isinstance(value, list) else value


def corrupt_bytes(content, rng):
    start = rng.randrange(len(content))
    return content[:start] + rng.randbytes(rng.randrange(4)) + content[start + rng.randrange(9) :]


def test_arbitrary_bytes_get_a_score_or_a_cause_and_never_a_fault(tmp_path):
    hw = Homework(tmp_path)
    picture = cell("![](attachment:a)", "markdown") | {"attachments": {"a": {"image/png": "AA=="}}}
    work = hw.solved().insert("q4", picture).write("q1", "edited")
    for seed in range(40):
        rng = random.Random(seed)
        hw.hand_in(f"noise-{seed}", rng.randbytes(rng.randrange(300)))
        hw.hand_in(f"bytes-{seed}", corrupt_bytes(work.encode(), rng))
        hw.hand_in(f"values-{seed}", json.dumps(corrupt_value(work.notebook, rng)))
    results = grade_class(hw.folder, hw.name)
    assert len(results) == 120
    for result in results:
        assert "Grader fault" not in str(result.flags), result
        assert result.score is not None or (result.standing == "unreadable" and result.flags)
    assert sum(result.score is not None for result in results if "values" in result.student) >= 20
