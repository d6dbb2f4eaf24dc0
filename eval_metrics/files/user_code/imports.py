"""Keep the imports of one piece of users' code apart from those of another.

Python has one table of modules, in which two checkouts of a router would share a `rules.py`. So
each has a scope, whose folders and modules are in `sys.path` and `sys.modules` only while its code
runs. The modules keep their own names, which pickles and `importlib` depend on.
"""

import importlib
import os
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import ClassVar

from eval_metrics.files.user_code.checkout import Checkout, is_users

_NEVER_HIDDEN = sys.stdlib_module_names | {"__main__", "eval_metrics"}


class ImportScope:
    """The folders and the modules of one application. Only one scope is in force at a time."""

    _turn: ClassVar[threading.Condition] = threading.Condition()
    _in_force: ClassVar["ImportScope | None"] = None

    def __init__(self, file: Path | None, here: str) -> None:
        self.checkout = Checkout(file, Path(here))
        self.folders = list(dict.fromkeys([*map(str, self.checkout.roots), here]))
        # The working folder may be another checkout, so it comes after all of this one.
        self._last_resort = None if Path(here) in self.checkout.roots else here
        self._found: set[str] = set()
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

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        """Python asks this first for each import, so no editable install gets ahead of it."""
        if path is not None or name in _NEVER_HIDDEN:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        specs = (one.find_spec(name, None) for one in others if hasattr(one, "find_spec"))
        own = {*self.folders, *self._added()} - {self._last_resort}
        folders = [Path(os.path.realpath(entry)) for entry in sys.path if entry in own]
        if spec := self.checkout.find(name, folders, next(filter(None, specs), None)):
            self._found.add(name)
        return spec

    def _added(self) -> list[str]:
        """The folders that the code has added, as scripts do to find their project's root."""
        known = {*self._outer_path, *self.folders}
        return [entry for entry in sys.path if entry not in known]

    def _install(self) -> None:
        importlib.invalidate_caches()
        self._outer_path = sys.path.copy()
        sys.path[:0] = self.folders
        hidden = {name for name in self._names_on_offer() if self._has_other(name)}
        self._hidden = _take_modules(hidden | {_top_level(name) for name in self.modules})
        self._outer_names = set(sys.modules)
        sys.modules.update(self.modules)
        sys.meta_path.insert(0, self)
        # Cached bytecode would hide an edit that keeps a file's size and falls in the same second.
        self._outer_caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True

    def _uninstall(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
        self.folders = list(dict.fromkeys(map(os.path.realpath, self._added() + self.folders)))
        sys.path[:], sys.dont_write_bytecode = self._outer_path, self._outer_caching
        known = {*self.modules, *self._found}
        own = {
            name
            for name in set(sys.modules) - self._outer_names
            if "." not in name and (name in known or self._is_own(sys.modules[name]))
        }
        self.modules = _take_modules(own)
        sys.modules.update(self._hidden)
        for file in filter(None, map(source_file, self.modules.values())):
            if file not in self._versions:
                self._versions[file] = _version(file)

    def _names_on_offer(self) -> set[str]:
        """The imported modules that are users' code, or have the name of something nearby."""
        folders = {*self.folders, *map(str, self.checkout.nearby)}
        nearby = {_top_level(name) for folder in folders for name in _entries(folder)}
        return {
            name
            for name in set(map(_top_level, list(sys.modules))) - _NEVER_HIDDEN
            if name in sys.modules and (name in nearby or _may_be_users(sys.modules[name]))
        }

    def _has_other(self, name: str) -> bool:
        """Whether the folders have another module of this name than the one that is imported."""
        imported = source_file(sys.modules[name])
        if own := self.find_spec(name):
            return own.origin is None or not _is_same_file(imported, own.origin)
        spec = PathFinder.find_spec(name, self.folders)
        if spec is None:
            return False
        if spec.origin is None:  # a folder with no __init__.py yields to any proper package
            return imported is None
        return not _is_same_file(imported, spec.origin)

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


def _may_be_users(module: object) -> bool:
    file = source_file(module)
    return is_users(file) if file else "__path__" in getattr(module, "__dict__", {})


def _is_same_file(file: str | None, other: str) -> bool:
    return file is not None and os.path.realpath(file) == os.path.realpath(other)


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
