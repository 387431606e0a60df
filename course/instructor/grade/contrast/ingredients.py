"""Reads what some code is made of: its variables, columns, operations and settings."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from course.instructor.grade.contrast.operations import KNOWN
from course.instructor.grade.contrast.slicing import Statement, base_of, names_in

_SETTINGS = (
    *("random_state", "seed", "test_size", "train_size", "shuffle", "stratify", "n_splits", "cv"),
    *("degree", "interaction_only", "n_neighbors", "weights", "max_depth", "fit_intercept"),
    *("alpha", "C", "l1_ratio", "penalty", "scoring", "ddof", "ascending", "how", "normalize", "q"),
    *("class_weight", "positive"),
)
_FIRST_ARGUMENT = {
    "PolynomialFeatures": "degree",
    "KFold": "n_splits",
    "StratifiedKFold": "n_splits",
    "KNeighborsRegressor": "n_neighbors",
    "KNeighborsClassifier": "n_neighbors",
    "Ridge": "alpha",
    "Lasso": "alpha",
    "default_rng": "seed",
    "quantile": "q",
}
FITS_ON = "fits on"
SPLIT = "train_test_split"
# What a call does with each of its first arguments, in words that go before a name.
_ROLES = {
    "fit": (FITS_ON, "fits to the target"),
    "fit_transform": (FITS_ON,),
    "transform": ("transforms",),
    "predict": ("predicts from",),
    "predict_proba": ("predicts from",),
    "score": ("scores on", "scores against"),
    "r2_score": ("scores against",),
    "confusion_matrix": ("takes the true classes from",),
    SPLIT: ("splits",),
    "cross_val_score": ("", "cross-validates on"),
    "groupby": ("groups by",),
}
_AXES = {"x": "takes its x values from", "y": "takes its y values from", "color": "colours by"}
_SUMMARIES = {
    "mean": "takes the mean of",
    "median": "takes the median of",
    "std": "takes the spread of",
    "var": "takes the spread of",
}
# The keywords of a figure that bear on what it plots.
_PLOTTED = ("x", "y", "color", "hue", "data", "data_frame", "x0", "x1", "y0", "y1")
_DRAWS = ("scatter", "line", "bar", "histogram", "box", "update_", "add_", "set_title", "print")
_NESTED = {
    "mean": "mean",
    "sum": "sum",
    "square": "square",
    "sqrt": "square root",
    "abs": "absolute value",
    "log": "logarithm",
    "exp": "exponential",
}
_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


class Ingredients:
    def __init__(self, code: Sequence[Statement]) -> None:
        self.trees = [each.node for each in code if each.node]
        self.nodes = [node for tree in self.trees for node in _walk(tree)]
        self.calls = [each for each in self.nodes if isinstance(each, ast.Call)]
        self.made = {name for each in code for name in each.replaces}
        self.parameters = {each.arg for each in self.nodes if isinstance(each, ast.arg)}
        functions = [each for each in self.trees if isinstance(each, ast.FunctionDef)]
        self.local = {name for each in functions for name in names_in(each, ast.Store)}
        self.reads = {name for each in code for name in each.reads}
        constants = [each.value for each in self.nodes if isinstance(each, ast.Constant)]
        self.texts = {each for each in constants if isinstance(each, str)}
        self.numbers = {x for x in constants if isinstance(x, int | float)}
        self.attributes = {each.attr for each in self.nodes if isinstance(each, ast.Attribute)}
        # A query or a formula names things inside a text.
        words = {word for each in self.texts for word in re.findall(r"\w+", each)}
        self.mentions = self.texts | words | self.attributes | self.reads | self.parameters
        self.spellings = {_spelling(each) for each in self.nodes} | self.texts
        # With arithmetic around them, coefficients may be a prediction by hand.
        if "coef_" in self.spellings and self.spellings.isdisjoint(
            ["Mult", "MatMult", "dot", "intercept_"]
        ):
            self.spellings.add("bare_coef_")
        self.draws = any(called(each).startswith(_DRAWS[:-1]) for each in self.calls)
        own = {each.name for each in self.nodes if isinstance(each, ast.FunctionDef)}
        # Whether some of it could not be read, and whether it may do what cannot be seen here.
        self.is_unread = len(self.trees) < len(code)
        self.is_opaque = self.is_unread or any(
            called(each) not in KNOWN and called(each) not in own for each in self.calls
        )

    def settings(self) -> dict[str, set[str]]:
        """The values of each setting, with "" for one that is not a constant."""
        found = defaultdict(set)
        for call in self.calls:
            given = [(each.arg, each.value) for each in call.keywords if each.arg in _SETTINGS]
            if call.args and called(call) in _FIRST_ARGUMENT:
                given.append((_FIRST_ARGUMENT[called(call)], call.args[0]))
            for name, value in given:
                found[str(name)].add(repr(value.value) if isinstance(value, ast.Constant) else "")
        return dict(found)

    def comparisons(self) -> dict[str, set[str]]:
        """The signs with which each right-hand side is compared."""
        found = defaultdict(set)
        for node in self.nodes:
            match node:
                case ast.Compare(_, [sign], [right]) if type(sign) in _SIGNS:
                    side = called(right) if isinstance(right, ast.Call) else ast.unparse(right)
                    found[side].add(_SIGNS[type(sign)])
        return dict(found)

    def selected(self) -> set[str]:
        """The texts that stand in square brackets."""
        inner = [each.slice for each in self.nodes if isinstance(each, ast.Subscript)]
        inner += [x for each in self.nodes if isinstance(each, ast.List) for x in each.elts]
        return self.texts.intersection(x.value for x in inner if isinstance(x, ast.Constant))

    def dropped(self) -> set[str]:
        drops = (each for each in self.calls if called(each) == "drop")
        return {name for x in drops for each in (*x.args, *x.keywords) for name in _leaves(each)}

    def nestings(self) -> set[tuple[str, str]]:
        """Each operation that is applied straight to the result of another, and that other."""
        made = {
            target.id: each.value
            for each in self.nodes
            if isinstance(each, ast.Assign) and isinstance(target := each.targets[0], ast.Name)
        }
        found = set()
        for node in self.nodes:
            match node:
                case ast.BinOp(operand) | ast.Call(args=[operand]):
                    pass
                case ast.Call(ast.Attribute(operand)):
                    pass
                case _:
                    continue
            pair = _spelling(node), _spelling(made.get(getattr(operand, "id", ""), operand))
            if all(each in _NESTED for each in pair):
                found.add((_NESTED[pair[0]], _NESTED[pair[1]]))
        return found

    @cached_property
    def roles(self) -> dict[str, set[str]]:
        """The variables and columns that go into each role, such as what a model is fitted on."""
        sources = self._sources()
        found: dict[str, set[str]] = defaultdict(set)
        for call in self.calls:
            name = called(call)
            given = list(zip(_ROLES.get(name, ()), call.args, strict=False))
            given += [(_AXES[x.arg], x.value) for x in call.keywords if x.arg in _AXES]
            if name in _SUMMARIES and isinstance(call.func, ast.Attribute):
                operand = [*call.args, call.func.value][0]
                if isinstance(operand, ast.Name | ast.Subscript | ast.Attribute):
                    found[_SUMMARIES[name]] |= _leaves(operand)
            for role, value in (each for each in given if each[0]):
                pending = _leaves(value)
                while pending:
                    found[role] |= pending
                    pending = {x for each in pending for x in sources[each]} - found[role]
        return {role: names - self.local for role, names in found.items()}

    def _sources(self) -> dict[str, set[str]]:
        """What each of the code's own variables is made from."""
        sources: dict[str, set[str]] = defaultdict(set)
        for node in self.nodes:
            match node:
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                    pairs = list(zip(targets, values, strict=False))
                case ast.Assign([ast.Tuple(targets)], ast.Call(func, parts) as call) if called(
                    call
                ) == SPLIT and len(targets) == 2 * len(parts):
                    # Each argument gives two of the results.
                    halves = (ast.Tuple([func, part]) for part in parts for _ in range(2))
                    pairs = list(zip(targets, halves, strict=True))
                case ast.Assign(targets, value):
                    pairs = [(target, value) for target in targets]
                case ast.For(target, value) | ast.comprehension(target, value):
                    pairs = [(target, value)]
                case ast.Call(ast.Attribute(target, "append"), [value]):
                    pairs = [(target, value)]
                case _:
                    continue
            for target, value in pairs:
                for name in names_in(target, ast.Store) or {base_of(target)}:
                    sources[name] |= _leaves(value)
        return sources


@lru_cache(maxsize=256)
def ingredients_of(*code: Statement) -> Ingredients:
    """The author's answers are the same for the whole class, so they are read once."""
    return Ingredients(code)


def called(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def _walk(tree: ast.AST) -> Iterator[ast.AST]:
    """Every node that bears on a result, so no docstring, title or style."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.Call) and called(node).startswith(_DRAWS):
            plotted = [each for each in node.keywords if each.arg in _PLOTTED]
            pending += [node.func, *plotted, *node.args * (called(node) != "print")]
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            pending += ast.iter_child_nodes(node)


def _leaves(value: ast.AST) -> set[str]:
    """The names in an expression. A setting, or a column that is dropped, does not go into it."""
    nodes = list(ast.walk(value))
    drops = (x for x in nodes if isinstance(x, ast.Call) and called(x) == "drop")
    aside = [x for each in drops for x in (*each.args, *each.keywords)]
    aside += [x for x in nodes if isinstance(x, ast.keyword) and x.arg in _SETTINGS]
    dropped = {id(x) for each in aside for x in ast.walk(each)}
    kept = (each for each in nodes if id(each) not in dropped)
    found = (getattr(x, "id", getattr(x, "attr", getattr(x, "value", None))) for x in kept)
    return {each for each in found if isinstance(each, str)}


def _spelling(node: ast.AST) -> str:
    match node:
        case ast.BinOp(_, ast.Pow(), ast.Constant(2)):
            return "square"
        case ast.BinOp(_, ast.Pow(), ast.Constant(0.5)):
            return "sqrt"
        case ast.BinOp(left, ast.Mult(), right) if ast.dump(left) == ast.dump(right):
            return "square"
        case ast.BinOp(op=sign) | ast.AugAssign(op=sign) | ast.UnaryOp(op=sign):
            return type(sign).__name__
        case ast.Call(ast.Attribute(ast.Call(keywords=[]) as first, "head" | "tail" as end)) if (
            called(first) == "sort_values"
        ):
            return "nsmallest" if end == "head" else "nlargest"
        case ast.Call():
            return called(node)
        case ast.Attribute(attr=name):
            return name
        case ast.cmpop() | ast.For() | ast.comprehension():
            return type(node).__name__
    return ""
