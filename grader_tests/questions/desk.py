"""Runs one answer to a real homework in this process, and gets both its card and its grade."""

import ast
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from course import datasets
from course.checks.judge import judge
from course.checks.key import Key
from course.instructor.release.running import solution_code
from course.state import state


class Desk:
    def __init__(self, assignment, root: Path):
        self.assignment, self.folder = assignment, root / "release" / assignment.name
        self.key = Key.read(root / ".keys" / f"{assignment.name}.json")
        # The demo's own data, which is simulated where the real data is missing.
        self.data = {name: datasets.locate(name, root) for name in self.key.data}
        self.code = solution_code(assignment, assignment.name)
        self.shown = {c.name: c.source for c in assignment.handout.notebooks[assignment.name].cells}

    def sit(self, id, answers, skip_given=False):
        """The verdict and the card of one question. Its chain has the solution, or `answers`."""
        with self.seated(id, answers, skip_given) as (variables, variants):
            question = next(each for each in self.assignment.questions if each.id == id)
            run(answers.get(id, question.solution.code), variables, may_fail=True)
            return self._check(id, variables, variants)

    @contextmanager
    def seated(self, id, answers, skip_given=False):
        """The variables and the grader's variants, just before one question is answered."""
        questions = self.assignment.questions
        last = next(each for each in questions if each.id == id)
        line = {each.answer_cell: each for each in questions if each.id in last.ancestors}
        others = {name for each in questions for name in (each.id, each.answer_cell)}
        variables, variants, before = {"_ih": []}, {}, dict(vars(state))
        state.folder, state.variants, state.used_data = self.folder, {}, {}
        state.pinned_data = self.data
        try:
            for name in takewhile(lambda name: name != last.answer_cell, self.code):
                source = self.code[name].source
                if question := line.get(name):
                    run(answers.get(question.id, source), variables, may_fail=True)
                    if answers:
                        self._check(question.id, variables, variants)
                    else:
                        variants[question.id] = state.variants[question.id] = ""
                elif name not in others and not skip_given:
                    # The theme would outlive this test.
                    run(source.replace("theme.use()", ""), variables)
            yield variables, variants
        finally:
            vars(state).update(before)

    def _check(self, id, variables, variants):
        reports = []
        state.observer = reports.append
        run(self.code[id].source, variables)
        state.observer = None
        verdict = judge(self.key.questions[id], reports[0], variants)
        variants[id] = verdict.variant
        return verdict, run(self.shown[id], variables)


def run(source, variables, may_fail=False):
    """As a cell runs: it enters the history, and its last expression is its result."""
    variables["_ih"].append(source)
    tree = ast.parse(source)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    try:
        exec(compile(tree, "<cell>", "exec"), variables)
        return last and eval(compile(ast.Expression(last.value), "<cell>", "eval"), variables)
    except Exception:
        if not may_fail:
            raise
