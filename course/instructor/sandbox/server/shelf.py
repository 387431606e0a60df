"""Keeps a warmed module out of sight until a notebook imports it.

Otherwise `import matplotlib` alone would make `matplotlib.pyplot` work, as it does not in Jupyter.
"""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# Submodules that their packages do not import, not even on first use.
_OPTIONAL = ("matplotlib.pyplot", "plotly.express", "statsmodels.api", "statsmodels.formula.api")


class Shelf(MetaPathFinder, Loader):
    def __init__(self) -> None:
        self._modules: dict[str, ModuleType] = {}
        self._specs: dict[str, ModuleSpec | None] = {}
        # What importing a shelved module brings into sight with it, as seaborn does pyplot.
        self._brings: dict[str, list[str]] = {}
        sys.meta_path.insert(0, self)

    def holds(self, name: str) -> bool:
        return name in self._modules

    @contextmanager
    def watching(self, name: str) -> Iterator[None]:
        """Shelve the optional modules that this block imports, and `name` if it needs them."""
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
                self._shelve(each)

    def _shelve(self, name: str) -> None:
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
