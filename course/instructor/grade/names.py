"""Which variables a cell defines and which it needs, read from its text without running it."""

import ast
import re
import warnings
from dataclasses import dataclass, field

_LONGEST = 50_000
_MAGIC = re.compile(r"^([ \t]*)(%time\b|%+\w.*|!.*)[ \t]*", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class Names:
    binds: set[str] = field(default_factory=set)
    needs: set[str] = field(default_factory=set)
    # The course's checks name variables in strings.
    quotes: set[str] = field(default_factory=set)


def read_names(source: str) -> Names:
    """An estimate, and empty for a cell that cannot be parsed."""
    names = Names()
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(_MAGIC.sub(r"\1", source[:_LONGEST]))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return names
    for statement in module.body:
        loads: set[str] = set()
        stores: set[str] = set()
        for node in ast.walk(statement):
            if isinstance(node, ast.Name):
                (loads if isinstance(node.ctx, ast.Load) else stores).add(node.id)
            elif isinstance(node, ast.alias):
                stores.add((node.asname or node.name).partition(".")[0])
            elif isinstance(node, ast.arg):
                stores.add(node.arg)
            elif isinstance(node, _DEFINITIONS):
                stores.add(node.name)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                names.quotes.add(node.value)
        if isinstance(statement, ast.AugAssign):
            loads |= stores
        elif not isinstance(statement, ast.Assign):
            loads -= stores
        names.needs |= loads - names.binds
        names.binds |= {statement.name} if isinstance(statement, _DEFINITIONS) else stores
    return names
