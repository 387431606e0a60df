"""The one error that a user is meant to read."""


class CourseError(Exception):
    """A problem that the user can fix. The message names the cause and the next step."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the message without a traceback."""
        return [str(self)]
