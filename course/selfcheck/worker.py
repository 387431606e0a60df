"""The process that runs the cells: their code comes on stdin, and a JSON line goes out for each."""

import gc
import json
import os
import sys
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course.checks.card import Card
from course.deferred import defer_address_checker
from course.notebook.names import read_names
from course.selfcheck.reach import Watch
from course.selfcheck.runner import CHECKING, CellReport
from course.state import state

_LIBRARIES = ("matplotlib", "plotly", "scipy", "seaborn", "sklearn", "statsmodels", "course")


class Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` asks for an event loop, which nothing here needs."""

    def ask_exit(self) -> None:
        raise SystemExit


def _import_libraries(sources: list[str]) -> None:
    """Before the clock starts, as in grading: on a slow machine this alone can pass the limit."""
    imports = [module for source in sources for module in read_names(source).imports]
    defer_address_checker()
    gc.disable()
    for module in (
        each
        for each in imports
        if each.partition(".")[0] in _LIBRARIES and "experimental" not in each
    ):
        # The cell that asks for a module reports its failure.
        with suppress(Exception):
            import_module(module)
    gc.freeze()
    gc.enable()


def main() -> None:
    sources = json.load(sys.stdin)
    state.folder = Path(os.environ[CHECKING])
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.showtraceback = lambda *_, **__: None  # type: ignore[method-assign]
    for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.magics_manager.register_function(lambda line: None, "line", installer)
    # As in Jupyter, a notebook can import a module that lies beside it.
    sys.path.append("")
    _import_libraries(sources)
    watch = Watch("\n".join(sources))
    sys.addaudithook(watch)
    print(file=reports)
    for source in sources:
        known = len(watch.found)
        result = shell.run_cell(source, store_history=True)
        report = CellReport(reached=watch.found[known:])
        if error := result.error_before_exec or result.error_in_exec:
            report.error, report.detail = type(error).__name__, str(error)
        if isinstance(card := result.result, Card):
            report.card = [card.question, card.state, card.message]
        print(json.dumps(asdict(report)), file=reports)


if __name__ == "__main__":
    main()
