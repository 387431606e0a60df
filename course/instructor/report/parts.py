"""An autograded notebook, cut down to what its student may see."""

from dataclasses import dataclass, field
from typing import Any

from course.instructor.gradebook.records import QuestionResult
from course.instructor.report.hidden import Regions, Secrets
from course.instructor.report.inert import FIGURE, joined, make_inert

_WITHHELD = {"output_type": "stream", "text": "[Left out: this output quotes a hidden check.]"}


@dataclass
class Part:
    """A cell, or a question's result with the visible part of its test."""

    source: str = ""
    kind: str = "code"
    is_answer: bool = False
    attachments: dict[str, Any] = field(default_factory=dict)
    outputs: list[dict[str, Any]] = field(default_factory=list)
    question: QuestionResult | None = None

    @property
    def has_figure(self) -> bool:
        return any(FIGURE in output.get("data", ()) for output in self.outputs)


def visible_parts(
    notebook: dict[str, Any], questions: dict[str, QuestionResult], regions: Regions
) -> list[Part]:
    # nbgrader's own autograde may have written this notebook.
    make_inert(notebook)
    cells = notebook["cells"]
    texts = [regions.split(joined(cell["source"])) for cell in cells]
    secrets = Secrets(texts)
    # A task's result follows its answer cell, where it has one.
    ids = {cell.get("id") for cell in cells}
    tasks = {
        f"{name}-answer": question
        for name, question in questions.items()
        if question.written and f"{name}-answer" in ids
    }
    parts: list[Part] = []
    for cell, (source, hidden) in zip(cells, texts, strict=True):
        role = cell["metadata"].get("nbgrader", {})
        question, task = questions.get(role.get("grade_id")), tasks.get(cell.get("id"))
        is_answer = bool(role.get("solution") or task)
        if role.get("grade") and not is_answer:
            # A test's outputs are never shown: even a print in the student's own function
            # would give away what the hidden checks passed to it.
            if question:
                lost_points = (question.points or 0) < question.max_points
                parts.append(Part(source if lost_points else "", question=question))
            continue
        outputs = [] if hidden else [_screened(each, secrets) for each in cell.get("outputs", ())]
        attachments = cell.get("attachments", {})
        parts.append(Part(source, cell["cell_type"], is_answer, attachments, outputs))
        if task:
            parts.append(Part(question=task))
        if question and f"{question.id}-answer" not in tasks:
            parts.append(Part(question=question))
    return parts


def _screened(output: dict[str, Any], secrets: Secrets) -> dict[str, Any]:
    if "text" in output:
        output["text"] = joined(output["text"])
    if output["output_type"] == "error" and secrets.quoted_in(output):
        output["traceback"] = []
    return _WITHHELD if secrets.quoted_in(output) else output
