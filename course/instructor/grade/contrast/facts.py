"""States how a wrong answer's code differs from the code of every listed right answer.

A fact is about what the code holds, so it is true whatever the run did. What an answer has is read
from the statements that make the variable. What it lacks is looked for in all that these call on
too. Of the solution, a fact names only what the student was given, and never a number.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from course.checks.complaints import listed
from course.checks.shares import Diagnosis
from course.instructor.grade.contrast.ingredients import FITS_ON, SPLIT, Ingredients, called
from course.instructor.grade.contrast.operations import ARITHMETIC, METHODS, STEPS, Operation
from course.instructor.grade.contrast.slips import slips

_SEEDS = ("seed", "random_state")
# Each of these may be there in place of the other.
_EITHER = {"test_size": "train_size", "train_size": "test_size", "cv": "n_splits", "n_splits": "cv"}
# Settings that change the result whenever they are written with one of these values.
_TELLING = {
    "fit_intercept": "False",
    "shuffle": "False",
    "weights": "'distance'",
    "class_weight": "'balanced'",
    "positive": "True",
}


@dataclass(frozen=True)
class Reading:
    """The code of one variable, and that with all the code which it calls on."""

    near: Ingredients
    whole: Ingredients


@dataclass(frozen=True)
class Fact:
    # They follow "your code".
    words: str
    # What it is about. A later fact on much the same things adds nothing.
    about: frozenset[str] = frozenset()
    # Whether it leaves the method as it is: other data, another setting, or one step more or less.
    is_slight: bool = False
    may_be_a_seed: bool = False


@dataclass(frozen=True)
class Contrast:
    theirs: Reading
    # The solution comes first.
    rights: Sequence[Reading]
    # The variables that students have by name, the columns of their tables, and the prompt.
    public: set[str]
    columns: set[str]
    prompt: str
    # Whether the answer is judged on what it estimates, so that any seed will do.
    is_random: bool = False

    def diagnosis(self) -> Diagnosis:
        """The likeliest cause comes first."""
        facts, minor = self._facts(), list(self._operations(ARITHMETIC))
        is_close = len(facts) == 1 and facts[0].is_slight and not minor
        # It may mix two right methods, and then only the solution shows what is missing.
        facts = facts or replace(self, rights=self.rights[:1])._facts()
        told = facts + minor[: max(2 - len(facts), 0)]
        return Diagnosis(tuple(each.words for each in told), is_close)

    def _facts(self) -> list[Fact]:
        rules = (self._slips, self._nesting, self._roles, self._settings, self._methods)
        found: list[Fact] = []
        for rule in (*rules, self._variables, self._columns, self._comparisons, self._numbers):
            said = set().union(*(each.about for each in found))
            telling = (x for x in rule() if not (self.is_random and x.may_be_a_seed))
            found += (x for x in telling if said.isdisjoint(x.about) or len(x.about - said) > 1)
        return found

    def _slips(self) -> Iterator[Fact]:
        harmless = {kind for each in self.rights for kind in slips(each.whole)}
        found = slips(self.theirs.near)
        return (Fact(words) for kind, words in found.items() if kind not in harmless)

    def _nesting(self) -> Iterator[Fact]:
        ours = set().union(*(each.whole.nestings() for each in self.rights))
        for outer, inner in sorted(self.theirs.near.nestings() - ours):
            if (inner, outer) in self.rights[0].near.nestings() - self.theirs.whole.nestings():
                words = f"takes the {outer} of the {inner} in place of the {inner} of the {outer}"
                yield Fact(words, is_slight=True)

    def _roles(self) -> Iterator[Fact]:
        theirs, solution = self.theirs.near, self.rights[0].near
        names = self.public | self.columns | (theirs.parameters & solution.parameters)
        ours = [each.whole.roles for each in self.rights]
        all_theirs, needed = self.theirs.whole.roles, solution.roles
        swaps = []
        for role, sources in theirs.roles.items():
            alike = [each[role] for each in ours if role in each]
            extra = (sources & names).difference(*alike)
            lacking = needed.get(role, set()).intersection(*alike) - all_theirs.get(role, set())
            # A table stands in for a table, and a column for a column.
            for kind in (names - self.columns, self.columns):
                used, unused = sorted(extra & kind), self._told(lacking & kind)
                if used and unused and (used, unused) not in swaps:
                    swaps.append((used, unused))
                    words = f"{role} {listed(used)} in place of {listed(unused)}"
                    yield Fact(words, frozenset(used + unused), is_slight=True)
            if role == FITS_ON and role in needed:
                if SPLIT in lacking and SPLIT in theirs.spellings:
                    yield Fact("fits on rows that do not come from its split", is_slight=True)
                elif not lacking & names and (more := sorted(extra & theirs.parameters)):
                    yield Fact(f"also fits on {listed(more)}", frozenset(more), is_slight=True)

    def _settings(self) -> Iterator[Fact]:
        theirs, ours = self.theirs.near.settings(), [x.whole.settings() for x in self.rights]
        for name, values in theirs.items():
            right = set().union(*(each.get(name, ()) for each in ours))
            for value in sorted(values - right - {""}):
                if (right and "" not in right) or (not right and _is_telling(name, value)):
                    words = f"sets `{name}` to `{value[:40]}`"
                    yield Fact(words, frozenset([value]), True, name in _SEEDS)
        # A setting may be passed by its place, or in a dict.
        is_hidden = any(x.arg is None for call in self.theirs.whole.calls for x in call.keywords)
        present = self.theirs.whole.settings().keys() | self.theirs.whole.texts
        used = {called(call): call for call in self.theirs.near.calls}
        for call in () if is_hidden else self.rights[0].near.calls:
            mine = used.get(called(call))
            if mine and (len(mine.args) <= len(call.args) or called(call) == SPLIT):
                for name in (
                    str(x.arg) for x in call.keywords if all(x.arg in each for each in ours)
                ):
                    if present.isdisjoint([name, _EITHER.get(name)]):
                        yield Fact(
                            f"does not set `{name}`", frozenset([name]), True, name in _SEEDS
                        )

    def _methods(self) -> Iterator[Fact]:
        yield from self._operations(METHODS)
        steps = [each.words for each in self._operations(STEPS)]
        match steps:
            case [has, lacks] if lacks.startswith("never") and not has.startswith("never"):
                yield Fact(f"{has} but {lacks}", is_slight=True)
            case _:
                yield from (Fact(words, is_slight=True) for words in steps)

    def _operations(self, operations: list[Operation]) -> Iterator[Fact]:
        theirs = self.theirs
        # Drawing a line takes its end points from the smallest and largest values.
        spelt, needed = (
            each.spellings - ({"min", "max"} if each.draws else set())
            for each in (theirs.near, self.rights[0].near)
        )
        for each in operations:
            is_foreign = not any(each.within & right.whole.spellings for right in self.rights)
            if each.has and each.spellings & spelt and is_foreign:
                yield Fact(each.has)
        for each in () if theirs.whole.is_opaque else operations:
            is_needed = each.spellings & needed and all(
                each.instead & right.whole.spellings for right in self.rights
            )
            if each.lacks and is_needed and not each.instead & theirs.whole.spellings:
                yield Fact(f"never {each.lacks}")

    def _variables(self) -> Iterator[Fact]:
        theirs, solution = self.theirs, self.rights[0].near
        lacking = self._lacking((solution.reads - solution.made) & self.public)
        extra = self._extra((theirs.near.reads - theirs.near.made) & self.public)
        if lacking and extra:
            words = f"uses {listed(extra)} in place of {listed(lacking)}"
            yield Fact(words, frozenset(lacking + extra), is_slight=True)
        elif lacking := list(filter(self._is_in_prompt, lacking)):
            yield Fact(f"never uses {_any_of(lacking)}", frozenset(lacking))

    def _columns(self) -> Iterator[Fact]:
        theirs = self.theirs.near
        lacking = self._told(set(self._lacking(self.rights[0].near.texts)))
        extra = self._extra((theirs.texts | theirs.attributes) & self.columns - theirs.dropped())
        if extra:
            instead = f" in place of {listed(lacking)}" if lacking else ""
            yield Fact(
                f"uses the column{'s' * (len(extra) > 1)} {listed(extra)}{instead}",
                frozenset(extra + lacking),
                True,
            )
        elif lacking:
            dropped = set(lacking) <= self.rights[0].near.dropped()
            words = f"never names {_any_of(lacking)}{' to leave out' * dropped}"
            yield Fact(words, frozenset(lacking))

    def _comparisons(self) -> Iterator[Fact]:
        ours = [each.whole.comparisons() for each in self.rights]
        for side, signs in self.theirs.near.comparisons().items():
            right = set().union(*(each.get(side, ()) for each in ours))
            if right and signs.isdisjoint(right):
                yield Fact(f"compares with {listed(sorted(signs))}", is_slight=True)

    def _numbers(self) -> Iterator[Fact]:
        ours = [each.whole.numbers for each in self.rights]
        needed = self.rights[0].near.numbers.intersection(*ours) - self.theirs.whole.numbers
        extra = self.theirs.near.numbers.difference(*ours) - {0, 1, 2}
        if needed - {0, 1, 2} and 0 < len(extra) < 3:
            shown = [repr(each) for each in sorted(extra)]
            words = f"uses the number{'s' * (len(shown) > 1)} {listed(shown)}"
            yield Fact(words, frozenset(shown), is_slight=True, may_be_a_seed=True)

    def _lacking(self, names: set[str]) -> list[str]:
        if self.theirs.whole.is_unread:
            return []
        shared = names.intersection(*(each.whole.mentions for each in self.rights))
        return sorted(shared - self.theirs.whole.mentions)

    def _extra(self, names: set[str]) -> list[str]:
        return sorted(names.difference(*(each.whole.mentions for each in self.rights)))

    def _told(self, names: set[str]) -> list[str]:
        """Those that the student has been given, and which so give nothing away."""
        return sorted(name for name in names if name in self.public or self._is_in_prompt(name))

    def _is_in_prompt(self, name: str) -> bool:
        found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.prompt)
        return bool(found) and any(map(str.isalnum, name))


def _is_telling(name: str, value: str) -> bool:
    return _TELLING.get(name) == value or (name == "scoring" and value.startswith("'neg_"))


def _any_of(names: list[str]) -> str:
    return listed(names[:3]).replace("` and `", "` or `")
