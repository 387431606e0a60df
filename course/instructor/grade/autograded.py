"""Writes a student's folder in autograded/, which formgrader and the feedback pages read."""

import json
import shutil
from pathlib import Path
from typing import Any

from course.instructor.files import write_whole
from course.instructor.grade.doubts import Runs
from course.instructor.grade.outline import Role
from course.instructor.grade.pieces import Piece
from course.instructor.grade.rebuild import Rebuilt
from course.instructor.gradebook.records import QuestionResult
from course.instructor.report.inert import make_inert


def render(rebuilt: Rebuilt, runs: Runs, results: list[QuestionResult]) -> bytes:
    """The notebook as it ran, with each test's verdict as its last output."""
    verdicts = {each.id: each for each in results if each.notebook == rebuilt.outline.stem}
    cells = {piece: _cell(piece, place) for place, piece in enumerate(rebuilt.pieces)}
    for count, (piece, run) in enumerate(runs.items(), start=1):
        outputs = [
            each | {"execution_count": count} if "execution_count" in each else each
            for each in run.outputs
        ]
        if piece.slot and piece.role is Role.TEST:
            outputs.append(_verdict(verdicts[piece.slot.name]))
        cells[piece] |= {"execution_count": count, "outputs": outputs}
    notebook = {
        "cells": list(cells.values()),
        "metadata": dict(rebuilt.outline.metadata),
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    make_inert(notebook)
    return json.dumps(notebook).encode()


def write_folder(target: Path, notebooks: dict[str, bytes], files: dict[str, Path]) -> None:
    """Each notebook is replaced in one step, and what an earlier submission left is removed."""
    for path in target.iterdir() if target.is_dir() else ():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name not in notebooks:
            path.unlink()
    for name, content in notebooks.items():
        write_whole(target / name, content)
    for name, path in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target / name)


def _cell(piece: Piece, place: int) -> dict[str, Any]:
    master: dict[str, Any] = (
        piece.slot.master if piece.slot else {"id": f"added-by-student-{place}"}
    )
    cell = {
        "id": master["id"],
        "cell_type": piece.kind,
        "metadata": dict(master.get("metadata", {})),
        "source": piece.source,
    }
    if piece.kind == "code":
        return cell | {"execution_count": None, "outputs": []}
    attachments = dict(master.get("attachments", {}))
    if piece.cell and piece.role is not Role.LOCKED:
        attachments |= piece.cell.attachments
    return cell | ({"attachments": attachments} if attachments else {})


def _verdict(result: QuestionResult) -> dict[str, Any]:
    points = "no score yet" if result.points is None else f"{result.points:g}"
    text = f"{str(result.status).capitalize()}: {points} of {result.max_points:g}. {result.message}"
    return {"output_type": "display_data", "data": {"text/plain": text.strip()}, "metadata": {}}
