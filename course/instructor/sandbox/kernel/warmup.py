"""Does once, before forking, the work that every submission would repeat."""

import hashlib
import importlib
import os
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from course.deferred import defer_address_checker
from course.instructor.files import write_whole
from course.instructor.sandbox.kernel.first_calls import FIRST_CALLS
from course.instructor.sandbox.kernel.shortcuts import take_shortcuts

# Submodules that their packages do not import, not even on first use.
_OPTIONAL = ("matplotlib.pyplot", "plotly.express", "statsmodels.api", "statsmodels.formula.api")
# Importing these changes how other code behaves, and a student may not have imported them.
_NEVER = ("course.instructor", "sklearn.experimental", "this", "antigravity", "__main__")


def warm_up(names: list[str], is_public: Callable[[Path], bool]) -> None:
    defer_address_checker()
    hidden = HiddenModules()
    for name in names:
        if _may_import(name, is_public):
            with suppress(Exception, SystemExit), hidden.watching(name):
                importlib.import_module(name)
    take_shortcuts()
    for name, first_call in FIRST_CALLS.items():
        if name in sys.modules or hidden.holds(name):
            with suppress(Exception), hidden.watching(name):
                first_call()
    # Leaving this block makes Python forget which warnings it has already shown.
    with warnings.catch_warnings():
        pass


def _may_import(name: str, is_public: Callable[[Path], bool]) -> bool:
    if any(f"{name}.".startswith(f"{each}.") for each in _NEVER):
        return False
    try:
        spec = find_spec(name.partition(".")[0])
    except (ImportError, ValueError):
        return False
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return all(is_public(Path(str(place))) for place in places)


class HiddenModules(MetaPathFinder, Loader):
    """Keeps a warmed module out of sight until a notebook imports it.

    Otherwise `import matplotlib` alone would make `matplotlib.pyplot` work, unlike in Jupyter.
    """

    def __init__(self) -> None:
        self._modules: dict[str, ModuleType] = {}
        self._specs: dict[str, ModuleSpec | None] = {}
        # What importing a hidden module brings into sight with it, as seaborn does pyplot.
        self._brings: dict[str, list[str]] = {}
        sys.meta_path.insert(0, self)

    def holds(self, name: str) -> bool:
        return name in self._modules

    @contextmanager
    def watching(self, name: str) -> Iterator[None]:
        """Hide the optional modules that this block imports, and `name` if it needs them."""
        before = set(sys.modules)
        try:
            yield
        finally:
            seen = {each for each in (*_OPTIONAL, *self._modules) if each in sys.modules}
            parts = name.split(".")
            lineage = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
            new = [each for each in lineage if each in sys.modules and each not in before]
            importer = next((each for each in new if each in _OPTIONAL), new[0] if new else None)
            if seen and importer and importer not in self._modules:
                self._brings[importer] = sorted(seen - {importer})
                seen.add(importer)
            for each in seen:
                self._hide(each)

    def _hide(self, name: str) -> None:
        module = self._modules[name] = sys.modules.pop(name)
        self._specs[name] = module.__spec__
        package, _, member = name.rpartition(".")
        if package in sys.modules:
            vars(sys.modules[package]).pop(member, None)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._modules and target is None else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return self._modules[spec.name]

    def exec_module(self, module: ModuleType) -> None:
        module.__spec__ = self._specs[module.__name__]
        for name in self._brings.get(module.__name__, []):
            importlib.import_module(name)


def font_lists(cache: Path) -> dict[str, bytes]:
    """The files, by name, that spare matplotlib its slow search for fonts."""
    spec = find_spec("matplotlib")
    if not spec or not spec.origin:
        return {}
    installation = f"{spec.origin} {Path(spec.origin).stat().st_mtime}"
    kept = cache / hashlib.sha256(installation.encode()).hexdigest()[:16]
    with suppress(OSError):
        if lists := _read(kept):
            return lists
    subprocess.run([sys.executable, "-P", "-c", "import matplotlib.font_manager"], check=False)
    lists = _read(Path(os.environ["MPLCONFIGDIR"]))
    with suppress(OSError):
        for name, content in lists.items():
            write_whole(kept / name, content)
    return lists


def _read(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("fontlist-*.json")}
