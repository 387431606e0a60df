"""Records an answer key by running the solution, each free choice and each known mistake."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from nbgrader.utils import is_grade, is_solution

from course.checks.complaints import FAILURES, complain
from course.checks.judge import first_difference
from course.checks.key import Case, CheckKey, QuestionKey
from course.errors import CourseError
from course.instructor.release.assignment import Answer, Assignment, Question
from course.instructor.sandbox.job import CellRun, Code, Ending, Job
from course.instructor.sandbox.pool import Sandbox


@dataclass(frozen=True)
class Scenario:
    """One run of a notebook: its given cells, these questions, and none of the others."""

    questions: list[Question]
    # The answers that stand in for the solution, by question.
    departures: dict[str, Answer] = field(default_factory=dict)

    def __str__(self) -> str:
        return " with ".join(f"{answer.id} of {name}" for name, answer in self.departures.items())


def record(assignment: Assignment, sandbox: Sandbox) -> dict[str, QuestionKey]:
    keys: dict[str, QuestionKey] = {}
    for notebook in dict.fromkeys(question.notebook for question in assignment.questions):
        questions = [each for each in assignment.questions if each.notebook == notebook]
        scenarios = list(_scenarios(questions))
        solved, *others = _run(assignment, notebook, [Scenario(questions), *scenarios], sandbox)
        for name, ran in solved.items():
            if ran.ending != Ending.FINISHED:
                raise CourseError(f"The solution fails in cell {name}. {ran.reason}")
        keys |= {each.id: _solution_key(each, solved[each.id].observed) for each in questions}
        for scenario, cells in zip(scenarios, others, strict=True):
            last = scenario.questions[-1]
            _add_case(keys[last.id], last, scenario, cells[last.id].observed)
    return keys


def _scenarios(questions: list[Question]) -> Iterator[Scenario]:
    """Every way along its chain to each question, with at most one mistake on the way."""
    for last in questions:
        chain = [each for each in questions if each.id in (*last.ancestors, last.id)]
        for answers in product(*([each.solution, *each.choices, *each.mistakes] for each in chain)):
            if sum(bool(answer.says) for answer in answers) <= 1:
                pairs = zip(chain, answers, strict=True)
                yield Scenario(chain, {each.id: answer for each, answer in pairs if answer.id})


def _run(
    assignment: Assignment, notebook: str, scenarios: list[Scenario], sandbox: Sandbox
) -> list[dict[str, CellRun]]:
    """For each scenario, how each of its code cells ran, by nbgrader id."""
    cells = {
        cell.metadata.get("nbgrader", {}).get("grade_id", cell.get("id")): cell
        for cell in assignment.masters[notebook].cells
        if cell.cell_type == "code"
    }
    answer_cells = {question.id: question.answer_cell for question in assignment.questions}

    def cells_of(scenario: Scenario) -> dict[str, Code]:
        code = assignment.solutions[notebook] | {
            answer_cells[question]: answer.code for question, answer in scenario.departures.items()
        }
        others = answer_cells.keys() - {question.id for question in scenario.questions}
        left_out = others | {answer_cells[question] for question in others}
        return {
            name: Code(code.get(name, cell.source), is_grade(cell) and not is_solution(cell))
            for name, cell in cells.items()
            if name not in left_out
        }

    plans = [cells_of(scenario) for scenario in scenarios]
    jobs = (Job(str(n), list(plan.values()), assignment.files) for n, plan in enumerate(plans))
    results = {}
    for run in sandbox.run(jobs):
        if run.fault:
            raise CourseError(f"The solution could not be run. {run.fault}")
        trimmed = (replace(cell, outputs=[]) for cell in run.cells)
        results[int(run.name)] = dict(zip(plans[int(run.name)], trimmed, strict=True))
    return [results[number] for number in range(len(scenarios))]


def _solution_key(question: Question, observed: dict[str, Any]) -> QuestionKey:
    checks = {
        name: replace(CheckKey(**seen["check"]), hidden=number >= question.visible_checks)
        for number, (name, seen) in enumerate(observed.items())
    }
    if failure := _failure(checks, observed):
        raise CourseError(f"The solution of {question.id} fails its own check. {failure}")
    solution = Case(_facets(observed), question.points)
    return QuestionKey(question.points, checks, [solution], question.hints)


def _add_case(key: QuestionKey, question: Question, scenario: Scenario, observed: Any) -> None:
    """Add to the key what one run showed of a question, unless the key has it already."""
    given = {name: each.id for name, each in scenario.departures.items() if name != question.id}
    answer = scenario.departures.get(question.id, question.solution)
    if not scenario.departures:
        if observed is None or first_difference(key, key.cases[0], observed):
            raise CourseError(
                f"{question.id} comes out differently when it runs again without the other "
                "questions. Give it a seed, start it from given data, or name the question that "
                "it needs as `builds_on` in its notes."
            )
        return
    if observed is None:
        raise CourseError(f"The test cell of {question.id} does not finish after {scenario}.")

    failure = _failure(key.checks, observed)
    if failure and (not answer.says or "missing" in next(iter(observed.values()))["facets"]):
        raise CourseError(
            f"After {scenario}, {question.id} cannot be answered: {failure} "
            "A recorded answer must define what this question and its chain need."
        )
    case = Case(_facets(observed), answer.points, answer.id, given, answer.says, answer.section)
    twins = [
        other
        for other in key.cases
        if other.given == given and first_difference(key, other, observed) is None
    ]
    if not twins:
        key.cases.append(case)
    elif not given and (twins[0].says, twins[0].points) != (case.says or None, case.points):
        raise CourseError(
            f"The checks cannot tell {scenario} from {twins[0].variant or 'the solution'}. "
            "Add a check that does, or drop it."
        )


def _facets(observed: dict[str, Any]) -> dict[str, Any]:
    return {name: seen["facets"] for name, seen in observed.items()}


def _failure(checks: dict[str, CheckKey], observed: dict[str, Any]) -> str:
    for name, check in checks.items():
        for facet in FAILURES:
            if facet in observed[name]["facets"]:
                return complain(replace(check, hidden=False), facet, [], observed[name])
    return ""
