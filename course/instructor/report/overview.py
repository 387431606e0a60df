"""Writes the class report."""

import statistics
from pathlib import Path
from typing import Any

from course import datasets
from course.instructor.assignment.source import read_assignment
from course.instructor.config.folder import CourseFolder
from course.instructor.files import write_whole
from course.instructor.gradebook.results import read_results
from course.instructor.html.pages import render_page
from course.instructor.report.analysis import (
    FEWEST_TO_CORRELATE,
    Item,
    analyse,
    answers_by_question,
    concerns,
    misconceptions,
    unexplained,
)

_BINS = 10


def write_report(folder: CourseFolder, assignment_name: str) -> Path:
    results = read_results(folder, assignment_name)
    scores = sorted(result.score for result in results if result.score is not None)
    max_score = max((result.max_score for result in results), default=0)
    questions = answers_by_question(results)
    items = analyse(questions)
    outlines = read_assignment(folder, assignment_name).source_outlines.items()
    titles = {(stem, q.id): q.title for stem, outline in outlines for q in outline.questions}
    page = render_page(
        "report.html.j2",
        has_figures=bool(scores),
        assignment=assignment_name,
        simulated=datasets.is_simulated(folder.root),
        results=results,
        names={result.student: result.name for result in results},
        scores=scores,
        max_score=max_score,
        quartiles=_quartiles(scores),
        spread=_spread(scores, max_score),
        items=items,
        titles={
            label: titles.get((q.notebook, q.id), "")
            for label, answers in questions.items()
            for q in answers.values()
        },
        item_map=_item_map(items),
        fewest=FEWEST_TO_CORRELATE,
        misconceptions=misconceptions(questions),
        unexplained=unexplained(questions),
        concerns=concerns(results, items),
    )
    path = folder.root / "reports" / f"{assignment_name}.html"
    write_whole(path, page)
    return path


def _quartiles(scores: list[float]) -> list[float]:
    return statistics.quantiles(scores, method="inclusive") if len(scores) > 1 else scores * 3


def _spread(scores: list[float], max_score: float) -> dict[str, Any]:
    """A histogram by tenths of the points. The last bar includes full marks and extra credit."""
    counts = [0] * _BINS
    for score in scores:
        tenth = int(round(_BINS * score / (max_score or 1), 9))
        counts[max(0, min(tenth, _BINS - 1))] += 1
    width = 100 // _BINS
    bars = {
        "type": "bar",
        "x": [start + width / 2 for start in range(0, 100, width)],
        "y": counts,
        "text": [count or "" for count in counts],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    layout = {
        "height": 300,
        "bargap": 0.08,
        "xaxis": _percent_axis("Score, as a share of all points", [-1, 101]),
        "yaxis": {"title": {"text": "Students"}, "showticklabels": False, "showgrid": False},
    }
    return {"data": [bars], "layout": layout}


def _item_map(items: list[Item]) -> dict[str, Any] | None:
    placed = [
        (item.label, 100 * item.earned, item.discrimination.value)
        for item in items
        if item.earned and item.discrimination
    ]
    if not placed:
        return None
    labels, earned, discrimination = zip(*placed, strict=True)
    points = {
        "type": "scatter",
        "mode": "markers+text",
        "x": earned,
        "y": discrimination,
        "text": labels,
        "textposition": "top center",
        "textfont": {"size": 11},
        "marker": {"size": 9},
        "cliponaxis": False,
        "hovertemplate": "%{text}: %{x:.0f}% earned, discrimination %{y:.2f}<extra></extra>",
    }
    layout = {
        "height": 300,
        "xaxis": _percent_axis("Points earned (harder to the left)", None),
        "yaxis": {"title": {"text": "Discrimination"}, "rangemode": "tozero"},
    }
    return {"data": [points], "layout": layout}


def _percent_axis(title: str, limits: list[int] | None) -> dict[str, Any]:
    return {"title": {"text": title}, "ticksuffix": "%", "range": limits, "zeroline": False}
