"""Runs a job's cells in order, and starts again without any cell that cost it its kernel."""

import os
import secrets

from course.errors import CourseError
from course.instructor.sandbox.job import CellRun, Code, Ending, Job, Run, Sequel
from course.instructor.sandbox.warden.launch import Launcher
from course.instructor.sandbox.warden.processes import KilledFromOutside, Stop
from course.instructor.sandbox.warden.replies import Transcript
from course.instructor.sandbox.warden.session import Session

_INSTALL_NOTE = "A command to install packages was ignored: grading uses the course's environment."
_KILLED = (
    "A process of the notebook was killed from outside on both tries, as happens when the machine "
    "runs out of memory. Free some memory or use fewer --jobs, and grade again."
)
# What a restart is charged at least, so that a notebook cannot restart without end.
_RESTART_SECONDS = 0.1


def run_job(job: Job, launcher: Launcher) -> Run:
    """A fault such as a lack of memory may pass, so the job then gets a second try."""
    run = _attempt(job, launcher)
    return _attempt(job, launcher) if run.fault else run


def _attempt(job: Job, launcher: Launcher) -> Run:
    notebook = _Notebook(job, launcher)
    run = notebook.run
    try:
        for cell in job.cells:
            run.cells.append(notebook.run_cell(cell))
        if job.sequel:
            run.sequel = notebook.run_sequel(job.sequel)
    except CourseError:
        raise
    except Exception as error:
        killed = isinstance(error, KilledFromOutside)
        run.fault = _KILLED if killed else f"The sandbox failed: {error}"
        run.cells += [
            CellRun(Ending.NOT_RUN, reason=run.fault) for _ in job.cells[len(run.cells) :]
        ]
    finally:
        notebook.end_session()
    return run


class _Notebook:
    def __init__(self, job: Job, launcher: Launcher) -> None:
        self.run = Run(job.name, [])
        self._job = job
        self._launcher = launcher
        self._limits = launcher.plan.limits
        self._transcript = Transcript(self._limits)
        # Fresh for each submission, and the same after a restart, so that the state is too.
        self._seed = secrets.randbits(32)
        self._session: Session | None = None
        # The places of the cells that a new kernel does not repeat.
        self._skipped: set[int] = set()
        self._seconds_left = self._limits.notebook_seconds
        # Repeating cells has time of its own: a slow, right answer is not charged twice.
        self._repeat_seconds_left = 2 * self._limits.notebook_seconds

    def run_cell(self, cell: Code) -> CellRun:
        session = self._ready_session() if self._seconds_left > 0 else None
        if session is None:
            return CellRun(Ending.NOT_RUN, reason=f"This cell was not run: {self._out_of_time()}")
        seconds = min(self._limits.cell_seconds, self._seconds_left)
        count = len(self.run.cells) + 1
        try:
            reply = session.run(cell, seconds)
        except Stop as stop:
            outputs = self._transcript.outputs(b"", session.take_streams(), count)
            result = CellRun(Ending.STOPPED, outputs, reason=str(stop))
            self.end_session()
        else:
            outputs = self._transcript.outputs(reply.outputs, session.take_streams(), count)
            result = CellRun(Ending.FINISHED, outputs, denied=reply.denied, spoiled=reply.spoiled)
            if session.timed_out:
                result.ending = Ending.STOPPED
            elif reply.error is not None:
                result.ending, result.error = Ending.RAISED, reply.error
                result.reason = self._explain(reply.error, reply.message, cell)
            else:
                result.value, result.denied, result.suspicion = reply.value, "", reply.suspicion
                result.observed = self._transcript.observed(reply.observed)
        self._seconds_left -= session.seconds
        if session.timed_out:
            result.reason = (
                f"This cell was stopped at the time limit of {seconds:g} seconds."
                if seconds == self._limits.cell_seconds
                else f"This cell was stopped: {self._out_of_time()}"
            )
        if result.ending == Ending.STOPPED:
            self._skipped.add(count - 1)
        return result

    def run_sequel(self, sequel: Sequel) -> list[CellRun]:
        """Only what its checks observe is kept: no output, and no note of what it did."""
        if self._skipped or self._seconds_left <= 0 or not (session := self._release_session()):
            return []
        transcript, runs = Transcript(self._limits), []
        try:
            session.start_sequel(sequel.files)
            for cell in sequel.cells:
                reply = session.run(cell, self._limits.cell_seconds)
                if session.timed_out:
                    return []
                ending = Ending.FINISHED if reply.error is None else Ending.RAISED
                runs.append(CellRun(ending, observed=transcript.observed(reply.observed)))
        except (Stop, KilledFromOutside):
            return []
        finally:
            self._close(session)
        return runs

    def end_session(self) -> None:
        if session := self._release_session():
            self._close(session)

    def _release_session(self) -> Session | None:
        session, self._session = self._session, None
        if session:
            if os.path.lexists(session.scratch.install_mark):
                self.run.notes = [_INSTALL_NOTE]
            self.run.data = sorted({*self.run.data, *session.data})
        return session

    def _close(self, session: Session) -> None:
        session.close()
        self.run.cpu_seconds += session.group.cpu_seconds

    def _ready_session(self) -> Session | None:
        while self._session is None and self._repeat_seconds_left > 0:
            self._session = Session(self._launcher, self._job, self._seed)
            self._repeat_seconds_left -= _RESTART_SECONDS
            self._repeat(self._session)
        return self._session

    def _repeat(self, session: Session) -> None:
        """Bring a new kernel to the state that the earlier cells left."""
        for place, cell in enumerate(self._job.cells[: len(self.run.cells)]):
            seconds = min(2 * self._limits.cell_seconds, self._repeat_seconds_left)
            try:
                session.run(cell, seconds, skips=place in self._skipped)
                failed = session.timed_out
            except Stop:
                failed = True
            self._repeat_seconds_left -= session.seconds
            if failed:
                self._skipped.add(place)
                self.end_session()
                return
            session.take_streams()

    def _out_of_time(self) -> str:
        return f"the notebook reached its time limit of {self._limits.notebook_seconds:g} seconds."

    def _explain(self, error: str, message: str, cell: Code) -> str:
        if error == "StdinNotImplementedError":
            return message
        if error == "SystemExit":
            return "This cell called exit(), which ends only the cell."
        if error == "MemoryError":
            return (
                f"This cell asked for more than the limit of {self._limits.memory_mb} MB of memory."
            )
        # What a test's error says may give the test away.
        detail = f": {message.splitlines()[0][:200]}" if message and not cell.is_test else "."
        return f"This cell raised {error}{detail}"
