"""Finds the statements of a notebook that go into one variable."""

import ast
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from course.notebook.names import read_names

_LONGEST = 20_000
_SCOPES = (ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True, eq=False)
class Statement:
    # None stands for a whole cell that cannot be read.
    node: ast.stmt | None
    # The variables that it sets or may change, those that it sets afresh, and those that it reads.
    changes: frozenset[str]
    replaces: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    # Whether it is part of the answer, and not of an earlier cell.
    is_own: bool = False

    @property
    def is_definition(self) -> bool:
        """Whether it defines a function, or names a constant such as a list of columns."""
        if isinstance(self.node, ast.Assign):
            return not any(isinstance(x, ast.Call | ast.Subscript) for x in ast.walk(self.node))
        return isinstance(self.node, _SCOPES)


def statements(earlier: Iterable[str], own: Iterable[str] = ()) -> list[Statement]:
    before = [each for cell in earlier for each in _read(cell)]
    return before + [each for place, cell in enumerate(own) for each in _read_own(cell, place)]


def slice_of(
    names: Iterable[str], code: Sequence[Statement], follows: Callable[[Statement, str], bool]
) -> list[Statement]:
    """`follows` says whether to look into a statement that makes this variable."""
    wanted, found = set(names), set()
    # A function may call one that is defined below it, which only a second pass finds.
    for _ in range(2):
        needed = set(wanted)
        for each in reversed(code):
            if any(follows(each, name) for name in each.changes & needed):
                found.add(each)
                needed = (needed - each.replaces) | each.reads
        wanted |= {name for x in found if isinstance(x.node, _SCOPES) for name in x.reads}
    return [each for each in code if each in found]


def base_of(node: ast.AST) -> str:
    """The variable at the start of a chain such as `table["a"].mean()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def names_in(node: ast.AST, context: type[ast.expr_context] = ast.Load) -> set[str]:
    return _names_among(ast.walk(node), context)


def _names_among(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> set[str]:
    return {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, context)}


@lru_cache(maxsize=512)
def _read(cell: str) -> list[Statement]:
    try:
        if len(cell) <= _LONGEST:
            with warnings.catch_warnings(action="ignore"):
                return [_statement(each) for node in ast.parse(cell).body for each in _apart(node)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return [Statement(None, frozenset(read_names(cell).binds))]


@lru_cache(maxsize=512)
def _read_own(cell: str, place: int) -> list[Statement]:
    """`place` keeps apart the statements of two cells with the same text."""
    return [replace(each, is_own=True) for each in _read(cell)]


def _apart(node: ast.stmt) -> list[ast.stmt]:
    """`a, b = x, y` as two statements, where that means the same."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            if names_in(node).isdisjoint(names_in(node, ast.Store)):
                return [ast.Assign([x], value) for x, value in zip(targets, values, strict=True)]
    return [node]


def _statement(node: ast.stmt) -> Statement:
    nodes = list(ast.walk(node))
    stored, reads = _names_among(nodes, ast.Store), _names_among(nodes, ast.Load)
    if isinstance(node, _SCOPES):
        own = frozenset([node.name])
        local = stored | {each.arg for each in nodes if isinstance(each, ast.arg)}
        return Statement(node, own, own, frozenset(reads - local))
    inner = [names_in(x.target, ast.Store) for x in nodes if isinstance(x, ast.comprehension)]
    stored = stored.difference(*inner)
    changed = set(stored)
    for each in nodes:
        match each:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                changed.add(base_of(each))
            case ast.Call(ast.Attribute(ast.Name(name), "fit" | "fit_transform")):
                changed.add(name)
            case ast.Expr(ast.Call(ast.Attribute(owner, method))) if _may_change(method, each):
                changed.add(base_of(owner))
    replaces = stored if isinstance(node, ast.Assign | ast.AnnAssign) else set()
    return Statement(node, frozenset(changed), frozenset(replaces), frozenset(reads))


def _may_change(method: str, call: ast.Expr) -> bool:
    """Any other method on a line of its own is taken to show something."""
    verbs = ("append", "extend", "insert", "update", "add", "set", "remove", "pop", "reverse")
    draws = ("plot", "scatter", "bar", "hist", "ax")
    in_place = any(isinstance(x, ast.keyword) and x.arg == "inplace" for x in ast.walk(call))
    return in_place or method == "sort" or method.startswith(verbs + draws)
