"""Checks of simple answers: numbers, texts, lists, lookups and multiple choice."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any, Unpack

import numpy as np
import pandas as pd

from course.checks.convert import to_label, to_single, to_table, to_vector
from course.checks.measure import Measure, exactly, measure
from course.checks.observe import Check, Facets, Options, facets, new_check
from course.checks.subjects import Problem, Scope, Subject, describe


def number(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """One number, bare or inside a list, array or Series of one."""

    def look(answer: Any, scope: Scope) -> Facets:
        return facets(number=measure([_to_number(answer)]))

    return new_check("number", subject, look, **options)


def count(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """A whole number, exactly."""

    def look(answer: Any, scope: Scope) -> Facets:
        return facets(count=exactly(to_label(round(_to_number(answer), 6))))

    return new_check("count", subject, look, **options)


def text(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """One name or word, in any letter case."""

    def look(answer: Any, scope: Scope) -> Facets:
        answer = to_single(answer)
        if not isinstance(answer, str):
            raise Problem(f"should be text in quotes, but is {describe(answer)}")
        return facets(text=exactly(answer.strip().casefold()))

    return new_check("text", subject, look, **options)


def labels(subject: str | Subject, ordered: bool = False, **options: Unpack[Options]) -> Check:
    """Several names, spelt exactly."""

    def look(answer: Any, scope: Scope) -> Facets:
        names = [to_label(each) for each in to_table(answer).to_numpy().ravel()]
        seen = facets(labels=exactly(sorted(names)))
        return seen | facets(order=exactly(names)) if ordered else seen

    return new_check("labels", subject, look, **options)


def array(subject: str | Subject, ordered: bool = True, **options: Unpack[Options]) -> Check:
    """A run of numbers: a list, a Series, or an array or frame with one column or one row."""

    def look(answer: Any, scope: Scope) -> Facets:
        numbers = to_vector(answer)
        numbers = numbers if ordered else np.sort(numbers)
        return facets(length=exactly(numbers.size), values=measure(numbers))

    return new_check("array", subject, look, **options)


def mapping(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """Numbers by label, in any order: a dict, a Series, or a frame of labels and numbers."""

    def look(answer: Any, scope: Scope) -> Facets:
        if isinstance(answer, pd.DataFrame) and answer.shape[1] in (1, 2):
            answer = answer.set_index(answer.columns[0]) if answer.shape[1] == 2 else answer
            answer = answer.iloc[:, 0]
        if not isinstance(answer, Mapping | pd.Series):
            raise Problem(f"should be a Series or a dict, but is {describe(answer)}")
        return by_label([(label, _to_number(each)) for label, each in answer.items()])

    return new_check("mapping", subject, look, **options)


def value(subject: str | Subject, **options: Unpack[Options]) -> Check:
    """True or False, or any nesting of lists, tuples and dicts of numbers and texts."""

    def look(answer: Any, scope: Scope) -> Facets:
        numbers: list[float] = []
        skeleton = _take_numbers(answer, numbers)
        return facets(value=measure(numbers, skeleton))

    return new_check("value", subject, look, **options)


def choice(name: str, letters: str = "abcd", several: bool = False) -> Check:
    """Multiple choice. The student is told only whether the answer is well formed."""

    def look(answer: Any, scope: Scope) -> Facets:
        parts = answer if isinstance(answer, list | tuple | set | frozenset) else [answer]
        typed = " ".join(part if isinstance(part, str) else "?" for part in parts).lower()
        chosen = set(re.sub(r"\band\b|[\s,;.()\[\]'\"]", "", typed))
        if not chosen or not chosen <= set(letters) or (len(chosen) > 1 and not several):
            form = "a list of one or more" if several else "one"
            quoted = ", ".join(f'"{letter}"' for letter in letters)
            raise Problem(f"should be {form} of {quoted}")
        return facets(choice=exactly(sorted(chosen)))

    return replace(new_check("choice", name, look), secret=True)


def by_label(pairs: list[tuple[Any, float]]) -> Facets:
    values: dict[str, Measure] = {to_label(label): measure([each]) for label, each in pairs}
    names = sorted(to_label(label) for label, _ in pairs)
    return facets(labels=exactly(names)) | {"values": values}


def _to_number(answer: Any) -> float:
    answer = to_single(answer)
    if isinstance(answer, bool) or not isinstance(answer, Real | Decimal):
        raise Problem(f"should be a single number, but is {describe(answer)}")
    return float(answer)


def _take_numbers(thing: Any, numbers: list[float]) -> Any:
    """Move the numbers of a nested value to a list, and return what is left of it."""
    if isinstance(thing, np.ndarray | np.generic | pd.Series | pd.Index):
        thing = thing.tolist()
    if thing is None or isinstance(thing, bool | str):
        return thing
    if isinstance(thing, Mapping):
        items = sorted(thing.items(), key=lambda item: to_label(item[0]))
        return {to_label(key): _take_numbers(each, numbers) for key, each in items}
    if isinstance(thing, list | tuple):
        return [_take_numbers(each, numbers) for each in thing]
    numbers.append(_to_number(thing))
    return 0
