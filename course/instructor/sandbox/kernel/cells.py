"""Runs one cell, as Jupyter would or as a test."""

import ast
import builtins
import re
import sys
from contextlib import suppress
from inspect import CO_COROUTINE
from numbers import Real
from sys import setprofile, settrace
from typing import Any

from IPython.core.async_helpers import get_asyncio_loop
from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager

from course.instructor.sandbox.kernel.outputs import error_output, to_json
from course.instructor.sandbox.kernel.shell import ZMQInteractiveShell
from course.state import state

# The functions below keep the real `compile`, `eval` and the rest, whatever a notebook rebinds.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_Expr, _Expression, _ONLY_AST = ast.Expr, ast.Expression, ast.PyCF_ONLY_AST
_AWAIT = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_TEST = "<test>"
# These magics would hand a test's code back to the shell, and `%%capture` would hide its failure.
_WRAPPERS = re.compile(r"^([ \t]*)(?:%%(?:capture|time|timeit)\b.*|%time[ \t]+)", re.MULTILINE)


class CellRunner:
    def __init__(self, shell: ZMQInteractiveShell) -> None:
        self._shell = shell
        self._run_cell = shell.run_cell
        self._namespace = shell.user_ns
        self._outputs = shell.outputs
        self._format = shell.display_formatter.format  # type: ignore[union-attr]
        self._expand_magics = TransformerManager().transform_cell
        self.value: bool | float | None = None
        self.observed = "null"

    def run(self, source: str, is_test: bool) -> BaseException | None:
        """Returns what the cell raised, if it did."""
        self.value, self.observed = None, "null"
        try:
            state.observer = self._observe
            if is_test:
                self._run_test(source)
                return None
            result = self._run_cell(source, store_history=True)
            return (
                result.error_in_exec
                if result.error_before_exec is None
                else result.error_before_exec
            )
        except BaseException as error:
            self._outputs.add("error", **error_output(error, quote=not is_test))
            return error
        finally:
            if is_test and (backend := sys.modules.get("matplotlib_inline.backend_inline")):
                with suppress(Exception):
                    backend.flush_figures()

    def _observe(self, observed: object) -> None:
        self.observed = to_json(observed)

    def _run_test(self, source: str) -> None:
        # A trace function could jump over an assertion.
        settrace(None)
        setprofile(None)
        try:
            tree = _compile(source, "exec", _ONLY_AST)
        except SyntaxError:
            source = self._expand_magics(_WRAPPERS.sub(r"\1", source))
            tree = _compile(source, "exec", _ONLY_AST)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], _Expr) else None
        codes = [_compile(tree, "exec")]
        if last:
            codes.append(_compile(_Expression(last.value), "eval"))
        for code in codes:
            result = eval(code, self._namespace)
            if code.co_flags & CO_COROUTINE:
                result = get_asyncio_loop().run_until_complete(result)
        if result is None or (";" in source and DisplayHook.semicolon_at_end_of_expression(source)):
            return
        self.value = _number(result)
        with suppress(Exception):
            data, metadata = self._format(result)
            if data:
                self._outputs.add("execute_result", data=data, metadata=metadata)


def _compile(source: Any, mode: str, flags: int = 0) -> Any:
    return compile(source, _TEST, mode, flags | _AWAIT, dont_inherit=True, optimize=0)


def _number(result: Any) -> bool | float | None:
    if type(result).__module__ == "numpy" and getattr(result, "shape", None) == ():
        result = result.item()
    if isinstance(result, bool):
        return result
    if not isinstance(result, Real):
        return None
    try:
        return float(result)
    except OverflowError:
        return float("-inf" if result < 0 else "inf")
