"""Puts off the one slow import that nothing here uses.

plotly and nbgrader import nbformat, and so jsonschema, whose optional checker of web addresses
spends most of a second on building its grammar.
"""

import sys
from importlib.util import find_spec, module_from_spec
from typing import Any

_NAME = "rfc3987_syntax"


def defer_address_checker() -> None:
    """It still works, and is loaded when it is first used."""
    if _NAME in sys.modules or not (spec := find_spec(_NAME)) or not (loader := spec.loader):
        return
    module = sys.modules[_NAME] = module_from_spec(spec)
    members = vars(module)

    def member(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if members.pop("__getattr__", None):
            del members["is_valid_syntax"]
            loader.exec_module(module)
        return getattr(module, name)

    members["__getattr__"] = member
    members["is_valid_syntax"] = lambda *args, **named: member("is_valid_syntax")(*args, **named)
