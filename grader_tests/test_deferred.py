"""The slow import that is put off still works when it is needed."""

import sys

from support import run

PROGRAM = """
import sys
from course.deferred import defer_address_checker
defer_address_checker()
from jsonschema import FormatChecker
print("lark" in sys.modules)
print([FormatChecker().conforms(each, "iri") for each in ("http://a.example", "a b")])
from rfc3987_syntax import parse
print("lark" in sys.modules)
"""


def test_the_address_checker_is_loaded_at_its_first_use(tmp_path):
    printed = run(sys.executable, "-I", "-c", PROGRAM, cwd=tmp_path)
    assert printed.splitlines() == ["False", "[True, False]", "True"]
