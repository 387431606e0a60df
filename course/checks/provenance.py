"""Reads from a student's code whether an answer was typed in, and which tables it is made from."""

import ast
import dis
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

# A value that is written with these names alone was typed in, and not computed.
_WRAPPERS = {"np", "pd", "float", "int", "str", "list", "tuple", "dict", "set", "round"}
_FILLERS = ("append", "extend", "update", "add", "fit")


@dataclass
class _Making:
    is_constant: bool = False
    reads: set[str] = field(default_factory=set)


def provenance(answer: Any, name: str, variables: dict[str, Any]) -> dict[str, Any]:
    if isinstance(function := variables.get(name), FunctionType):
        making = _of_function(answer, function, variables)
    else:
        making = _of_variable(name, variables)
    tables = sorted(x for x in making.reads - {name} if isinstance(variables.get(x), pd.DataFrame))
    notes: dict[str, Any] = {"reads": tables} | ({"typed": True} if making.is_constant else {})
    if isinstance(function, FunctionType) and (unused := _unused(function.__code__)):
        notes["unused"] = unused
    return notes


@lru_cache(maxsize=64)
def _unused(code: CodeType) -> list[str]:
    """The parameters that a function never reads. A query or a formula may name one in a string."""
    steps = list(dis.get_instructions(code))
    read = {str(x) for each in steps if "LOAD_FAST" in each.opname for x in np.ravel(each.argval)}
    texts = " ".join(
        each.argval
        for each in steps
        if isinstance(each.argval, str) and each.opname == "LOAD_CONST"
    )
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return [x for x in parameters if x not in (*read, *code.co_cellvars) and x not in texts]


def _of_function(result: Any, function: FunctionType, variables: dict[str, Any]) -> _Making:
    inner = list(_contents(function.__code__))
    reads = {name for code in inner if isinstance(code, CodeType) for name in code.co_names}
    values = list(result.values()) if isinstance(result, dict) else result
    values = values if isinstance(values, list | tuple | np.ndarray | pd.Series) else [values]
    constants = {each for each in inner if np.isscalar(each)}
    is_written = all(np.isscalar(each) and each in constants for each in values)
    # A function that computes may well come to 0 or 1, and have these in its code too.
    is_constant = is_written and any(each not in (0, 1) for each in values)
    is_stored = isinstance(result, float) and any(variables.get(x) is result for x in reads)
    return _Making(is_constant or is_stored, reads)


def _contents(thing: Any) -> Iterator[Any]:
    yield thing
    inner = thing.co_consts if isinstance(thing, CodeType) else thing
    for each in inner if isinstance(inner, tuple) else ():
        yield from _contents(each)


def _of_variable(name: str, variables: dict[str, Any]) -> _Making:
    # IPython keeps the text of every cell that has run.
    cells = (_makings(cell) for cell in reversed(variables.get("_ih", [])) if name in cell)
    if (makings := next((each for each in cells if name in each), None)) is None:
        return _Making()
    reads: set[str] = set()
    pending = [name]
    while pending:
        found = makings[pending.pop()].reads - reads
        reads |= found
        # The rows that a model was fitted on are the model's affair, and not its score's.
        pending += [x for x in found & makings.keys() if not hasattr(variables.get(x), "predict")]
    return _Making(makings[name].is_constant, reads)


@lru_cache(maxsize=64)
def _makings(cell: str) -> dict[str, _Making]:
    """How a cell makes each variable that it sets or fills."""
    makings: dict[str, _Making] = {}
    try:
        statements = ast.parse(cell).body
    except SyntaxError:
        return makings
    for statement in statements:
        nodes = list(ast.walk(statement))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        reads = {each.id for each in names if isinstance(each.ctx, ast.Load)} - _WRAPPERS
        is_constant = (
            isinstance(statement, ast.Assign | ast.AnnAssign)
            and all(each in makings and makings[each].is_constant for each in reads)
            and not any(isinstance(x, ast.Attribute) and x.attr.startswith("read_") for x in nodes)
        )
        for node in nodes:
            match node:
                case ast.Name(name, ast.Store()):
                    makings[name] = _Making(is_constant, reads)
                case ast.Subscript(ast.Name(name), _, ast.Store()) if not is_constant:
                    makings[name] = _Making(False, reads)
                case ast.Attribute(ast.Name(name), method) if method in _FILLERS:
                    makings[name] = _Making(False, reads)
    return makings
