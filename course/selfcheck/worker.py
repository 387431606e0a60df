"""The process that runs the cells: their code comes on stdin, and a JSON line goes out for each."""

import json
import os
import sys
from dataclasses import asdict
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course.checks.card import Card
from course.selfcheck.reach import Watch
from course.selfcheck.runner import Outcome


class Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` asks for an event loop, which nothing here needs."""

    def ask_exit(self) -> None:
        raise SystemExit


def main() -> None:
    sources = json.load(sys.stdin)
    outcomes = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.showtraceback = lambda *_, **__: None  # type: ignore[method-assign]
    for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.magics_manager.register_function(lambda line: None, "line", installer)
    # As in Jupyter, a notebook can import a module that lies beside it.
    sys.path.append("")
    watch = Watch("\n".join(sources))
    sys.addaudithook(watch)
    print(file=outcomes)
    for source in sources:
        known = len(watch.found)
        result = shell.run_cell(source, store_history=True)
        outcome = Outcome(reached=watch.found[known:])
        if error := result.error_before_exec or result.error_in_exec:
            outcome.error, outcome.detail = type(error).__name__, str(error)
        if isinstance(card := result.result, Card):
            outcome.card = [card.question, card.state, card.message]
        print(json.dumps(asdict(outcome)), file=outcomes)


if __name__ == "__main__":
    main()
