"""Keep the imports of one piece of users' code apart from those of another.

Python has one table of modules, in which two checkouts of a router would share a `rules.py`. So
each has a scope, whose folders and modules are in `sys.path` and `sys.modules` only while its code
runs. The modules keep their own names, which pickles and `importlib` depend on.
"""

import importlib
import os
import sys
import threading
from collections.abc import Iterable
from importlib.machinery import PathFinder
from types import ModuleType
from typing import ClassVar

_NEVER_HIDDEN = sys.stdlib_module_names | {"__main__", "eval_metrics"}


class ImportScope:
    """The folders and the modules of one application. Only one scope is in force at a time."""

    _turn: ClassVar[threading.Condition] = threading.Condition()
    _in_force: ClassVar["ImportScope | None"] = None

    def __init__(self, folders: Iterable[str]) -> None:
        self.folders = list(dict.fromkeys(folders))
        self.home = self.folders[0]
        self.modules: dict[str, ModuleType] = {}
        self._versions: dict[str, tuple[int, int] | None] = {}
        self._users = 0

    def __enter__(self) -> None:
        with self._turn:
            self._turn.wait_for(self.try_enter)

    def try_enter(self) -> bool:
        """Enter unless another scope is in force."""
        with self._turn:
            if ImportScope._in_force is None:
                self._install()
                ImportScope._in_force = self
            if ImportScope._in_force is not self:
                return False
            self._users += 1
            return True

    def __exit__(self, *_: object) -> None:
        with self._turn:
            self._users -= 1
            if not self._users:
                ImportScope._in_force = None
                self._uninstall()
                self._turn.notify_all()

    def is_outdated(self) -> bool:
        """Whether a file has been edited since it was imported."""
        return any(_version(file) != version for file, version in list(self._versions.items()))

    def _install(self) -> None:
        importlib.invalidate_caches()
        hidden = {name for name in self._names_on_offer() if self._has_other(name)}
        self._hidden = _take_modules(hidden | {_top_level(name) for name in self.modules})
        self._outer_names, self._outer_path = set(sys.modules), sys.path.copy()
        sys.modules.update(self.modules)
        sys.path[:0] = self.folders
        # Cached bytecode would hide an edit that keeps a file's size and falls in the same second.
        self._outer_caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True

    def _uninstall(self) -> None:
        # The code may have added folders of its own, as scripts do to find their project's root.
        added = [entry for entry in sys.path if entry not in self._outer_path]
        self.folders = list(dict.fromkeys(map(os.path.realpath, added + self.folders)))
        sys.path[:], sys.dont_write_bytecode = self._outer_path, self._outer_caching
        own = {
            name
            for name in set(sys.modules) - self._outer_names
            if "." not in name and (name in self.modules or self._is_own(sys.modules[name]))
        }
        self.modules = _take_modules(own)
        sys.modules.update(self._hidden)
        for file in filter(None, map(source_file, self.modules.values())):
            if file not in self._versions:
                self._versions[file] = _version(file)

    def _names_on_offer(self) -> set[str]:
        """The imported modules that have the name of something in the folders."""
        entries = [name for folder in self.folders for name in _entries(folder)]
        return ({name.partition(".")[0] for name in entries} & set(sys.modules)) - _NEVER_HIDDEN

    def _has_other(self, name: str) -> bool:
        """Whether the folders have another module of this name than the one that is imported."""
        spec, imported = PathFinder.find_spec(name, self.folders), source_file(sys.modules[name])
        if spec is None:
            return False
        if spec.origin is None:  # a folder with no __init__.py yields to any proper package
            return imported is None
        return imported is None or os.path.realpath(imported) != os.path.realpath(spec.origin)

    def _is_own(self, module: ModuleType) -> bool:
        attributes = getattr(module, "__dict__", {})
        if "__path__" in attributes and not source_file(module):
            name = module.__name__
            return any(os.path.isdir(os.path.join(folder, name)) for folder in self.folders)
        places = attributes.get("__path__") or filter(None, [source_file(module)])
        return any(os.path.realpath(os.path.dirname(place)) in self.folders for place in places)


def source_file(module: object) -> str | None:
    # Not getattr, which would set a lazy module loading.
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else None


def _top_level(name: str) -> str:
    return name.partition(".")[0]


def _take_modules(top_level_names: set[str]) -> dict[str, ModuleType]:
    """Remove these modules from `sys.modules`, with all that are below them."""
    names = [name for name in list(sys.modules) if _top_level(name) in top_level_names]
    return {name: sys.modules.pop(name) for name in names}


def _entries(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []


def _version(file: str) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
