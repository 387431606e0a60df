"""Records an answer key by running the solution, each free choice and each known mistake."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from nbgrader.utils import is_grade, is_solution

from course.checks.complaints import FAILURES, complain
from course.checks.judge import first_difference
from course.checks.key import Case, CheckKey, QuestionKey
from course.errors import CourseError
from course.instructor.release.assignment import Answer, Assignment, Question
from course.instructor.sandbox.job import Cell, CellRun, Ending, Job
from course.instructor.sandbox.pool import Sandbox

# The answers that stand in for the solution in one run, by question.
Scenario = dict[str, Answer]


def record(assignment: Assignment, sandbox: Sandbox) -> dict[str, QuestionKey]:
    keys = {}
    for notebook in dict.fromkeys(question.notebook for question in assignment.questions):
        questions = [each for each in assignment.questions if each.notebook == notebook]
        # The solution runs twice, to catch one that is random.
        scenarios: list[Scenario] = [{}, {}, *_scenarios(questions)]
        solved, *others = _run(assignment, notebook, scenarios, sandbox)
        for name, ran in solved.items():
            if ran.ending != Ending.FINISHED:
                raise CourseError(f"The solution fails in cell {name}. {ran.reason}")
        for question in questions:
            key = keys[question.id] = _solution_key(question, solved[question.id].observed)
            for scenario, cells in zip(scenarios[1:], others, strict=True):
                _add_case(key, question, scenario, cells[question.id].observed)
    return keys


def _scenarios(questions: list[Question]) -> Iterator[Scenario]:
    """Every way through each chain that has at most one mistake, fewest departures first."""
    found: dict[tuple[tuple[str, str], ...], Scenario] = {}
    for last in questions:
        chain = [each for each in questions if each.id in (*last.ancestors, last.id)]
        for answers in product(*([each.solution, *each.choices, *each.mistakes] for each in chain)):
            scenario = {q.id: each for q, each in zip(chain, answers, strict=True) if each.id}
            if scenario and sum(bool(answer.says) for answer in answers) <= 1:
                found[tuple((name, each.id) for name, each in scenario.items())] = scenario
    yield from sorted(found.values(), key=len)


def _run(
    assignment: Assignment, notebook: str, scenarios: list[Scenario], sandbox: Sandbox
) -> list[dict[str, CellRun]]:
    """For each scenario, how each code cell ran, by its nbgrader id."""
    cells = [cell for cell in assignment.masters[notebook].cells if cell.cell_type == "code"]
    names = [cell.metadata.get("nbgrader", {}).get("grade_id", cell.get("id")) for cell in cells]
    answer_cells = {question.id: question.answer_cell for question in assignment.questions}

    def job(number: int, scenario: Scenario) -> Job:
        code = assignment.solutions[notebook] | {
            answer_cells[question]: answer.code for question, answer in scenario.items()
        }
        sources = [
            Cell(code.get(name, cell.source), is_grade(cell) and not is_solution(cell))
            for name, cell in zip(names, cells, strict=True)
        ]
        return Job(str(number), sources, assignment.files)

    results = {}
    for run in sandbox.run(job(*each) for each in enumerate(scenarios)):
        if run.fault:
            raise CourseError(f"The solution could not be run. {run.fault}")
        trimmed = (replace(cell, outputs=[]) for cell in run.cells)
        results[int(run.name)] = dict(zip(names, trimmed, strict=True))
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
    named = " with ".join(f"{answer.id} of {name}" for name, answer in scenario.items())
    given = {name: scenario[name].id for name in question.ancestors if name in scenario}
    answer = scenario.get(question.id, question.solution)
    if observed is None:
        raise CourseError(f"The test cell of {question.id} does not finish after {named}.")
    unchanged = first_difference(key, key.cases[0], observed) is None
    if not given and not answer.id:
        if not scenario and not unchanged:
            raise CourseError(f"{question.id} comes out differently each time. Give it a seed.")
        if not unchanged:
            raise CourseError(
                f"{named} changes the result of {question.id}. Add `builds_on` to the notes of "
                f"{question.id}, or start it from given data."
            )
        return
    if len(scenario) > len(given) + bool(answer.id):
        return

    failure = _failure(key.checks, observed)
    if failure and (not answer.says or "missing" in next(iter(observed.values()))["facets"]):
        raise CourseError(
            f"After {named}, {question.id} cannot be answered: {failure} "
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
    elif not given:
        raise CourseError(
            f"The checks cannot tell {named} from {twins[0].variant or 'the solution'}. "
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
