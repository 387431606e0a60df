"""The private regions of a cell, and how to recognise their text elsewhere."""

import html
import re
from difflib import get_close_matches
from functools import lru_cache

from course.instructor.config.folder import CourseFolder
from course.notebook.cells import COLOUR_CODE

_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_ESCAPED_SPACE = re.compile(r"\\+[nrt]")
# What an author who misremembers a marker types.
_NEAR_MARKER = (
    r"(?:begin|start|end)[ _-]*(?:of[ _-]+)?"
    r"(?:solutions?|hidden(?:[ _-]*\w+)?|mark(?:ing)?[ _-]*s\w+|rubric|model[ _-]*answer)"
)
# A line of a few words in capitals, which may be a marker that is misspelt or out of order.
_HEADLINE = re.compile(r"(?m)^[#=<!\- ]+([A-Z][A-Z _]{6,30}[A-Z])[#=>\- ]*$")


class Regions:
    """Solutions, hidden tests and mark schemes, by the markers that the course gave nbgrader."""

    def __init__(self, folder: CourseFolder) -> None:
        def markers(step: str, option: str, words: str) -> list[str]:
            ends = ("begin", "end")
            return [
                folder.option(step, f"{end}_{option}_delimeter", f"{end.upper()} {words}")
                for end in ends
            ]

        self.solution = markers("ClearSolutions", "solution", "SOLUTION")
        self.tests = markers("ClearHiddenTests", "test", "HIDDEN TESTS")
        self.scheme = markers("ClearMarkScheme", "mark_scheme", "MARK SCHEME")
        self.markers = self.solution + self.tests + self.scheme

    def split(self, source: str, solutions: bool = False) -> tuple[str, str]:
        """A cell's visible text and its hidden text. A region left open runs to the end.

        A marker that ends no region stays in the visible text, where the gate finds it.
        """
        markers = self.markers if solutions else self.tests + self.scheme
        if not any(begin in source for begin in markers[::2]):
            return source, ""
        visible: list[str] = []
        hidden: list[str] = []
        lines = visible
        for line in source.split("\n"):
            if any(begin in line for begin in markers[::2]):
                lines = hidden
            elif lines is hidden and any(end in line for end in markers[1::2]):
                lines = visible
            else:
                lines.append(line)
        return "\n".join(visible), "\n".join(hidden)

    def solved(self, source: str) -> str:
        """An answer cell as the author wrote it, without the lines of its markers."""
        lines = source.split("\n")
        return "\n".join(x for x in lines if not any(m in x for m in self.solution)).rstrip()

    def find_marker(self, text: str) -> str:
        """Anything like a marker. Prose that only has the same words in a row is not."""
        return _find_marker(text, tuple(self.markers))


# Every student's feedback has the same prompts and tests.
@lru_cache(maxsize=512)
def _find_marker(text: str, markers: tuple[str, ...]) -> str:
    spelt = "|".join(re.escape(marker.strip("#=<!-> ") or marker) for marker in markers)
    for found in re.finditer(rf"(?i)(?<![a-z])(?:{spelt}|{_NEAR_MARKER})(?![a-z])", text):
        before = text[max(found.start() - 80, 0) : found.start()].rpartition("\n")[2]
        after = text[found.end() : found.end() + 80].partition("\n")[0]
        is_alone = not any(map(str.isalnum, before + after))
        if is_alone or found[0].isupper() or before.rstrip().endswith(("###", "==", "--")):
            return found[0]
    known = [_sorted_words(marker) for marker in markers]
    for line in _HEADLINE.findall(text):
        if re.search("BEGIN|END", line) and get_close_matches(
            _sorted_words(line), known, cutoff=0.85
        ):
            return str(line)
    return ""


def _sorted_words(text: str) -> str:
    return " ".join(sorted(re.findall("[A-Z]+", text.upper())))


def letters(text: str) -> bytes:
    """What is left of a text however it is coloured, quoted or spaced."""
    plain = _ESCAPED_SPACE.sub("", html.unescape(COLOUR_CODE.sub("", text)))
    return plain.encode(errors="ignore").translate(None, _NOT_ALPHANUMERIC)
