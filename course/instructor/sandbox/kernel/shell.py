"""Jupyter's shell, with its outputs gathered in place of being sent to a browser."""

import builtins
import getpass
import io
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NoReturn

from ipykernel import zmqshell
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError, UsageError
from traitlets import Type
from traitlets.config import Config

from course.instructor.sandbox.kernel.outputs import Outputs, Stream, error_output
from course.instructor.sandbox.kernel.shortcuts import is_scikit_learns


class _ResultHook(DisplayHook):
    shell: Any

    def compute_format_data(self, result: object) -> Any:
        # Pages show a model as text, so its diagram, which is slow to draw, would be thrown away.
        base = sys.modules.get("sklearn.base")
        if base and isinstance(result, base.BaseEstimator) and is_scikit_learns(type(result)):
            text = self.shell.display_formatter.formatters["text/plain"](result)
            return {} if text is None else {"text/plain": text}, {}
        return super().compute_format_data(result)

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.outputs.add("execute_result", data=format_dict, metadata=md_dict or {})

    def log_output(self, format_dict: Any) -> None:
        pass


class _Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        if not isinstance(data, dict):
            raise TypeError(f"data must be a dict, got: {data!r}")
        kind = "update_display_data" if options.get("update") else "display_data"
        identity = (options.get("transient") or {}).get("display_id")
        self.shell.outputs.add(kind, data=data, metadata=metadata or {}, display_id=identity)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear(wait)


class ZMQInteractiveShell(zmqshell.ZMQInteractiveShell):
    """Libraries look at this class's name to tell that they are in a notebook."""

    displayhook_class: Any = Type(_ResultHook)
    display_pub_class: Any = Type(_Publisher)
    outputs: Outputs
    before_reset: Callable[[dict[str, Any]], None]

    def reset(self, *arguments: Any, **options: Any) -> None:
        self.before_reset(self.user_ns)
        super().reset(*arguments, **options)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        error = (exc_tuple or sys.exc_info())[1]
        if isinstance(error, UsageError):
            self.show_usage_error(error)
        elif error is not None:
            self.outputs.add("error", **error_output(error, quote=True))

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        # A Jupyter kernel's event loop is always running; here it runs for the cells that need it.
        if any(call in raw_cell for call in ("create_task(", "ensure_future(", "running_loop(")):
            return "asyncio.run(" not in raw_cell and "run_until_complete(" not in raw_cell
        waits = "await" in raw_cell or "async" in raw_cell
        return waits and super().should_run_async(raw_cell, **options)

    def system(self, cmd: str) -> None:
        """Run `!cmd` on a pipe, since a kernel may not open a terminal."""
        if cmd.rstrip().endswith("&"):
            raise OSError("Background processes not supported.")
        with subprocess.Popen(
            self.var_expand(cmd, depth=1),
            shell=True,
            executable=shutil.which("bash"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            output: Any = process.stdout
            while line := output.readline(io.DEFAULT_BUFFER_SIZE):
                sys.stdout.write(line)
        self.user_ns["_exit_code"] = process.returncode

    # The next two only feed IPython's history of outputs, slowly and without a limit.
    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}


def make_shell(outputs: Outputs) -> ZMQInteractiveShell:
    config = Config({"HistoryManager": {"enabled": False, "hist_file": ":memory:"}})
    shell = ZMQInteractiveShell.instance(config=config)
    shell.outputs = outputs
    for installer in ("conda", "mamba", "micromamba", "uv"):
        shell.register_magic_function(
            lambda line, program=installer: shell.system(program), magic_name=installer
        )
    sys.stdout, sys.stderr = Stream(outputs, "stdout", 1), Stream(outputs, "stderr", 2)
    builtins.input = getpass.getpass = _refuse_input
    return shell


def _refuse_input(*_: object, **__: object) -> NoReturn:
    raise StdinNotImplementedError(
        "Nobody can type an answer to input() or getpass() during grading. "
        "Put the value in the code instead."
    )
