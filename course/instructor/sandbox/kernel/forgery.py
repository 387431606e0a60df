"""Looks for signs that a plain test passed only because the student's code made it unable to fail.

What is found is a reason for a person to look, and never changes the test's result.
"""

import ast
import builtins
import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import (
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
    WrapperDescriptorType,
)
from typing import Any, cast

from course.instructor.sandbox.kernel.given import ATOMS, CONTAINERS, is_instance

# The functions below keep the real builtins, whatever a notebook rebinds.
__builtins__ = _BUILTINS = dict(vars(builtins))  # type: ignore[assignment]

# A test's tree holds this constant where its code will hold the watcher, which thus needs no
# name that a notebook could rebind.
_WATCHER = "<watcher>"
_CUSTOMARY_MODULES = ("np", "numpy", "pd", "pandas", "math")
_COMPARERS = ("assert", "isclose", "allclose", "array_equal", "approx")
_DATA_PACKAGES = ("builtins", "numpy", "pandas")
# Other libraries' classes are taken to compare honestly.
_WILDCARD_PACKAGES = ("unittest", "_pytest", "mock", "test")
_COMPARING_METHODS = ("__eq__", "__ne__", "__sub__", "__rsub__", "__array_function__")
_WRITTEN_IN_C = (WrapperDescriptorType, MethodDescriptorType)
_NODE_CLASSES = {
    kind
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
    if not issubclass(kind, ast.Constant | ast.expr_context | ast.operator | ast.cmpop)
}
# These bound what watching adds to a test's time.
_ITEMS_SEARCHED, _PROBE_SECONDS = 200_000, 0.2


class _Watcher:
    """Is shown the values that the running test compares."""

    def __init__(self, search: Callable[[Any, bool], None]) -> None:
        self._search = search
        # The classes that have been found honest and that hold no other values.
        self.harmless = set(ATOMS)

    def see(self, is_students: bool, value: Any) -> Any:
        try:
            if type(value) not in self.harmless:
                self._search(value, is_students)
        except Exception:
            pass
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        """In a function that a test sends to another process, `see` only returns the value."""
        return SimpleNamespace, (), {"see": cast}

    def put_into(self, code: CodeType) -> CodeType:
        """The compiled test, with this object in place of the constant that stood for it."""

        def filled(constant: Any) -> Any:
            if type(constant) is CodeType:
                return self.put_into(constant)
            return self if type(constant) is str and constant == _WATCHER else constant

        return code.replace(co_consts=tuple(map(filled, code.co_consts)))


class Inspector:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        # The members of the libraries' public modules, before any notebook ran.
        self._originals = {
            id(module): dict(vars(module))
            for name, module in sys.modules.items()
            if type(module) is ModuleType and name.count(".") < 2 and "._" not in f".{name}"
        }
        # The course's cells so far, the id of what they bound, and which of it is a library's.
        self._course_sources: list[str] = []
        self._course_ids: dict[str, int] = {}
        self._imported: dict[str, Any] = {}
        self._student_files: tuple[str, ...] = ()
        # Whether each class met so far equals everything, and the first such in the running test.
        self._is_wildcard: dict[type, bool] = {}
        self._wildcard = ""
        self._room = 0
        self.watcher = _Watcher(self._search)
        # What the running test uses: dotted names, the names it calls and those it binds itself.
        self._paths: set[tuple[str, ...]] = set()
        self._called: set[str] = set()
        self._own: set[str] = set()

    def note_student_file(self, prefix: str) -> None:
        self._student_files += (prefix,)

    def note_course_source(self, source: str) -> None:
        self._course_sources.append(source)

    def note_course_names(self, rebound: set[str]) -> None:
        for name in rebound:
            value = self._namespace[name]
            self._course_ids[name] = id(value)
            self._imported.pop(name, None)
            if self._is_from_library(value):
                self._imported[name] = value

    def watch(self, tree: ast.Module) -> bool:
        """If this is a plain test, rewrite it to show the watcher the values that it compares."""
        self._wildcard, self._room = "", _ITEMS_SEARCHED
        self._paths, self._called, self._own = set(), set(), set()
        nodes = [] if self._is_course_check(tree) else _nodes(tree)
        for node in nodes:
            match node:
                case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
                    self._paths.add(_path(node))
                case ast.Name(id=name) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                    self._own.add(name)
                case ast.Call(func=ast.Name(id=name)):
                    self._called.add(name)
                case ast.ImportFrom(module=str(module), names=names):
                    self._paths.update((f"import {module}", each.name) for each in names)
        for node in nodes:
            match node:
                case ast.Compare():
                    node.left, *node.comparators = map(self._shown, [node.left, *node.comparators])
                case ast.BinOp(op=ast.Sub()):
                    node.left, node.right = self._shown(node.left), self._shown(node.right)
                case ast.Call():
                    node.args = list(map(self._shown, node.args))
                case ast.keyword() | ast.Starred(ctx=ast.Load()) | ast.Assign():
                    node.value = self._shown(node.value)
        return bool(nodes)

    def suspicion(self) -> str:
        """Why the test that has just passed may have been forged, or nothing."""
        for path in sorted(filter(None, self._paths)):
            if replaced := self._replaced(path):
                return f"`{replaced.removeprefix('import ')}` was replaced"
        return self._wildcard and f"a value of the class `{self._wildcard}` equals everything"

    def _search(self, value: Any, is_students: bool) -> None:
        """Look for something that equals everything, in the value or inside it."""
        pending, harmless = [value], self.watcher.harmless
        while pending and not self._wildcard:
            kind = type(value := pending.pop())
            if kind not in self._is_wildcard:
                if not self._may_cheat(kind):
                    self._is_wildcard[kind] = False
                elif is_students or self._may_be_students(kind):
                    # The probe may run code of the test's, which must not start another probe.
                    self._is_wildcard[kind] = False
                    self._is_wildcard[kind] = _in_a_copy(partial(_equals_everything, value))
            if self._is_wildcard.get(kind) and (is_students or self._may_be_students(kind)):
                self._wildcard = kind.__name__
            elif self._room > 0:
                parts = _parts(value)
                if parts is None and self._is_wildcard.get(kind) is False:
                    harmless.add(kind)
                self._room -= 20 + len(parts or ())
                if parts and not harmless.issuperset(map(type, parts)):
                    pending += [part for part in parts if type(part) not in harmless]

    def _may_cheat(self, kind: type) -> bool:
        methods = [vars(each).get(name) for each in kind.__mro__ for name in _COMPARING_METHODS]
        written = [each for each in methods if each and not isinstance(each, _WRITTEN_IN_C)]
        homes = (str(getattr(each, "__module__", "")).partition(".")[0] for each in written)
        is_wild = any(home in _WILDCARD_PACKAGES for home in homes)
        return is_wild or not all(map(self._is_from_library, written))

    def _is_course_check(self, tree: ast.Module) -> bool:
        match tree.body[-1:]:
            case [ast.Expr(ast.Call(func=function))] if path := _path(function):
                value = self._namespace.get(path[0])
                for name in path[1:]:
                    value = vars(value).get(name) if type(value) is ModuleType else None
                is_grade = type(value) is FunctionType and value.__name__ == "grade"
                return is_grade and value.__module__.startswith("course.checks")
        return False

    def _shown(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Constant | ast.Starred | ast.Lambda | ast.GeneratorExp):
            return node
        root = node
        while isinstance(root, ast.Attribute | ast.Subscript | ast.Call):
            root = root.func if isinstance(root, ast.Call) else root.value
        is_students = isinstance(root, ast.Name) and self._is_students_name(root.id)
        place: Any = {"lineno": node.lineno, "col_offset": node.col_offset}
        see = ast.Attribute(ast.Constant(_WATCHER, **place), "see", ast.Load(), **place)
        return ast.Call(see, [ast.Constant(is_students, **place), node], [], **place)

    def _is_students_name(self, name: str) -> bool:
        if name in self._own or name not in self._namespace:
            return False
        value = self._namespace[name]
        return self._course_ids.get(name) != id(value) and not self._is_from_library(value)

    def _may_be_students(self, kind: type) -> bool:
        """A test may use a wildcard of its own, and `pytest.approx` is a loose one."""
        name = "approx" if kind.__module__.startswith("_pytest") else kind.__name__.lstrip("_")
        return not any(name in source for source in self._course_sources)

    def _replaced(self, path: tuple[str, ...]) -> str:
        """The shortest start of a dotted name that leads elsewhere than its library meant."""
        root = path[0]
        if root.startswith("import "):
            owner: Any = sys.modules.get(root.removeprefix("import "))
        elif root in self._namespace:
            owner = self._namespace[root]
            if self._is_shadowed(path, owner):
                return root
        else:
            return root if self._is_patched(builtins, root, vars(builtins).get(root)) else ""
        for end, name in enumerate(path[1:], start=2):
            if issubclass(type(owner), ModuleType):
                holder = owner
            else:
                classes = (owner if issubclass(type(owner), type) else type(owner)).__mro__
                holder = next((each for each in classes if name in vars(each)), object)
            owner = vars(holder).get(name)
            if self._is_patched(holder, name, owner):
                return ".".join(path[:end])
        return ""

    def _is_shadowed(self, path: tuple[str, ...], value: Any) -> bool:
        name = path[0]
        if name in self._own or self._course_ids.get(name) == id(value):
            return False
        original = self._imported.get(name, _BUILTINS.get(name))
        if self._is_from_library(value) and (
            issubclass(type(value), ModuleType) or _goes_by(value, name)
        ):
            return False
        if type(original) is ModuleType or name in _CUSTOMARY_MODULES:
            # A variable that is merely called `math` or `pd` offers none of the module's functions.
            is_data = type(value).__module__.partition(".")[0] in _DATA_PACKAGES
            return len(path) > 1 and (original is not None or callable(value) or not is_data)
        is_tool = original is not None or name.startswith(_COMPARERS)
        if not is_tool or name not in self._called:
            return False
        # When the test uses nothing else of the student's, this is the function that it is about.
        others = {each[0] for each in self._paths if each and each[0] not in _BUILTINS} - {name}
        is_defined = getattr(value, "__name__", "") == name
        return not is_defined or any(map(self._is_students_name, others))

    def _is_patched(self, holder: Any, name: str, value: Any) -> bool:
        original = self._originals.get(id(holder), {}).get(name)
        if value is None or value is original or not self._is_from_library(holder):
            return False
        if self._file(value).startswith(self._student_files):
            return True
        if not callable(value) and not callable(original) and type(original) is not ModuleType:
            return False
        if self._is_from_library(value):
            # Libraries have aliases of their own, but none for a builtin, and they keep them.
            is_builtin = any(value is each for each in _BUILTINS.values())
            is_foreign = original is not None or (is_builtin and not isinstance(value, type))
            if _goes_by(value, name) or not is_foreign:
                return False
        elif original is None and not (self._file(value) or _is_mock(value)):
            return False
        return not any(_assigns_attribute(source, name) for source in self._course_sources)

    def _is_from_library(self, value: Any) -> bool:
        """Whether it is a module, class or function that no cell and no handed-in file made."""
        if issubclass(type(value), ModuleType):
            file = vars(value).get("__file__") or ""
            is_real = vars(value).get("__spec__") is not None
            return is_real and not file.startswith(self._student_files)
        if not callable(value) or _is_mock(value) or type(value).__module__ == "__main__":
            return False
        if file := self._file(value):
            is_cell = file.startswith(("<ipython-input", "<test>", *self._student_files))
            return not is_cell and getattr(value, "__globals__", None) is not self._namespace
        return not isinstance(value, type) or self._is_from_library(
            sys.modules.get(value.__module__)
        )

    def _file(self, value: Any) -> str:
        """Where a function's code was written, whatever name it claims."""
        while type(value) in (MethodType, staticmethod, classmethod, partial):
            value = value.func if type(value) is partial else value.__func__
        if type(value).__module__ == "__main__":
            value = vars(type(value)).get("__call__")
        return value.__code__.co_filename if type(value) is FunctionType else ""


def _nodes(tree: ast.AST) -> list[ast.AST]:
    """The nodes that matter here, parents first. `ast.walk` takes several times as long."""
    nodes = [tree]
    for node in nodes:
        if type(node) is not ast.Name:
            for field in vars(node).values():
                if type(field) is list:
                    nodes += [each for each in field if type(each) in _NODE_CLASSES]
                elif type(field) in _NODE_CLASSES:
                    nodes.append(field)
    return nodes


def _path(node: ast.AST) -> tuple[str, ...]:
    """`np.isclose` as its two names, or nothing if it does not start with a name."""
    if isinstance(node, ast.Attribute):
        return (start := _path(node.value)) and (*start, node.attr)
    return (node.id,) if isinstance(node, ast.Name) else ()


def _goes_by(function: Any, name: str) -> bool:
    """`from numpy import *` shadows `abs` with a function that numpy also knows by that name."""
    homes = ("numpy", getattr(function, "__module__", None))
    known = (vars(sys.modules[home]).get(name) for home in homes if home in sys.modules)
    own_name = str(getattr(function, "__name__", "")).replace("_", "").lower()
    if own_name == name.replace("_", "").lower():
        return True
    return not name.startswith(_COMPARERS) and any(each is function for each in known)


def _is_mock(value: object) -> bool:
    return is_instance(value, "unittest.mock", "NonCallableMock")


def _assigns_attribute(source: str, name: str) -> bool:
    """Whether a cell sets an attribute of this name, directly or through `setattr` or `patch`."""
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(source if name in source else "")):
            match node:
                case ast.Attribute(attr=text, ctx=ast.Store()) | ast.Constant(value=str(text)):
                    if text.rpartition(".")[2] == name:
                        return True
    return False


def _parts(value: Any) -> list[Any] | None:
    """What a comparison of the value may compare in turn, found without running its code."""
    kind = type(value)
    if issubclass(kind, CONTAINERS) or kind.__module__ == "__main__":
        return gc.get_referents(value)
    if is_instance(value, "numpy", "ndarray"):
        return value.ravel().tolist() if value.dtype.hasobject else []
    if is_instance(value, "pandas", "DataFrame", "Series"):
        return [block.values for block in value._mgr.blocks if block.dtype.type is not str]
    return None


def _equals_everything(value: Any) -> bool:
    def comparisons(other: Any) -> Iterator[Callable[[], Any]]:
        yield lambda: value == other
        yield lambda: not value != other  # noqa: SIM202
        yield lambda: abs(value - other) < 1e-9
        yield lambda: sys.modules["numpy"].isclose(value, other)

    def holds(comparison: Callable[[], Any]) -> bool:
        with suppress(Exception):
            result = comparison()
            return type(result).__module__ in ("builtins", "numpy") and bool(result)
        return False

    unequal = [(object(), object()), (7919.25, -104729.5), (7919, -104729), ("one", "another")]
    pairs = (zip(*map(comparisons, pair), strict=True) for pair in unequal)
    return any(holds(first) and holds(second) for each in pairs for first, second in each)


def _in_a_copy(question: Callable[[], bool]) -> bool:
    """Ask in a forked process, so that nothing that the student's methods do can last."""
    if not hasattr(os, "fork"):
        return question()
    with warnings.catch_warnings(action="ignore"):
        child = os.fork()
    if not child:
        try:
            for descriptor in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, _PROBE_SECONDS)
            signal.setitimer(signal.ITIMER_REAL, 5 * _PROBE_SECONDS)
            os._exit(42 if question() else 0)
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 42
