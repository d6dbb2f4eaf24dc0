"""Find the modules of the checkout that a router lies in, ahead of any other copy of them."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from itertools import takewhile
from pathlib import Path

_PROJECT_MARKS = (".git", "pyproject.toml", "setup.py", "setup.cfg")
_RELATIVE_IMPORT = re.compile(rb"^[ \t]*from[ \t]+(\.+)", re.MULTILINE)
_LIBRARIES = (os.path.dirname(os.__file__) + os.sep, str(Path(__file__).parents[2]) + os.sep)


class Checkout:
    """Where the code around a file lies or, with no file, that of the working folder.

    `roots` belong on `sys.path`. The folders above the file do not, since a name in one of them
    may only happen to be that of a library.
    """

    def __init__(self, file: Path | None, here: Path) -> None:
        self._file, self._here = file, here
        self.home = file.parent if file else here
        above = [self.home, *takewhile(_is_private, self.home.parents)] if file else [here]
        project = next(filter(_is_project, above), None) if file else None
        self._above = above[: above.index(project) + 1] if project else above
        self._project = project
        self.nearby = [folder for above in self._above for folder in (above, above / "src")]
        self._repository = _repository(self.home)
        self.roots = [self.home]
        if file and (packages := list(takewhile(_is_package, [self.home, *self.home.parents]))):
            self.roots.append(packages[-1].parent)
        self._certain = {*self.roots, *([project, project / "src"] if project else [])}

    def find(self, name: str, path: Sequence[Path], usual: ModuleSpec | None) -> ModuleSpec | None:
        """The checkout's own top-level module, unless the `usual` one is meant.

        `path` has the roots and the folders that the code has added, in the order of `sys.path`.
        """
        folders = dict.fromkeys(self._folders(name, path, usual))
        found = [(at, spec) for at in folders if (spec := PathFinder.find_spec(name, [str(at)]))]
        for position, (folder, spec) in enumerate(found):
            own = folder / name
            if spec.origin:
                if self._outranks(own, usual):
                    return spec
                continue
            # A folder without __init__.py yields to a proper package, unless that is its copy.
            rivals = [*(later for _, later in found[position + 1 :]), *filter(None, [usual])]
            others = [place for rival in rivals for place in _places(rival) if place != own]
            proper = next((rival for rival in rivals if rival.origin), None)
            if proper and any(_is_copy(own, place) for place in _places(proper)):
                return _namespace(name, [own])
            if not proper and (self.home.is_relative_to(own) or any(own.rglob("*.py"))):
                portions = [other for other in others if not _is_copy(own, other)]
                return _namespace(name, [own, *portions])
        return None

    def package_of(self, source: bytes) -> tuple[str, Path] | None:
        """The package that the file's relative imports start from, and its top folder."""
        if not (dots := max(map(len, _RELATIVE_IMPORT.findall(source)), default=0)):
            return None
        depth = len(self.home.relative_to(self.roots[-1]).parts)
        sources = (at for at in self._above if at.name == "src" or at == self._project)
        if not depth and (root := next(sources, None)):
            depth = len(self.home.relative_to(root).parts)
        parts = self.home.parts[-max(depth, dots) :]
        return ".".join(parts), Path(*self.home.parts[: len(self.home.parts) - len(parts) + 1])

    def _folders(self, name: str, path: Sequence[Path], usual: ModuleSpec | None) -> Iterator[Path]:
        # The file's own package comes first, even if it has a module of the same name.
        if len(self.roots) > 1 and self.home.is_relative_to(self.roots[-1] / name):
            yield self.roots[-1]
        yield from path
        for folder in self._above:
            # With no sign of where the project ends, what lies above the working folder is not it.
            if self._project or folder not in self._here.parents:
                if folder != self.home and not _is_package(folder):
                    yield folder
                if not _is_package(folder / "src"):
                    yield folder / "src"
            elif self.home.is_relative_to(folder / name):
                yield folder
        # An editable install may point anywhere into another checkout of the same repository.
        if usual and self._repository:
            for place in _places(usual):
                if is_users(str(place)) and (theirs := _repository(place.parent)):
                    yield self._repository / place.parent.relative_to(theirs)

    def _outranks(self, own: Path, usual: ModuleSpec | None) -> bool:
        if usual is None or own.parent in self._certain:
            return True
        places = _places(usual)
        if all(is_users(str(place)) for place in places):
            return any(self._answers_to(own.parent, place.parent) for place in places)
        return self._file is not None and any(_is_copy(own, place) for place in places)

    def _answers_to(self, folder: Path, other: Path) -> bool:
        """Whether a folder is to the file what the other is to its own checkout.

        One that merely lies on the way to the file, as `app` does, is not.
        """
        is_on_the_way = folder in self.home.parents and other in folder.parents
        return not is_on_the_way or os.path.exists(other / self.home.relative_to(folder).parts[0])


class _NamespacePath(list[str]):
    """Fixed folders, under the name by which `importlib.resources` knows a namespace package."""

    def __repr__(self) -> str:
        return f"_NamespacePath({list(self)})"


def is_users(file: str | None) -> bool:
    """Whether the file is neither Python's, ours, nor an installed package's."""
    if file is None or file.startswith(_LIBRARIES):
        return False
    return "site-packages" not in file and "dist-packages" not in file


def _namespace(name: str, folders: list[Path]) -> ModuleSpec:
    spec = ModuleSpec(name, None)
    spec.submodule_search_locations = _NamespacePath(dict.fromkeys(map(str, folders)))
    return spec


def _places(spec: ModuleSpec) -> list[Path]:
    """A package's folders, or a module's file. An editable install may list a mere token."""
    places = spec.submodule_search_locations or filter(None, [spec.origin])
    return [Path(os.path.realpath(one) if os.path.exists(one) else one) for one in places]


def _is_copy(own: Path, other: Path) -> bool:
    """Whether the folder has at least half of the other's modules."""
    modules = [file for file in other.rglob("*.py") if file.name != "__init__.py"]
    shared = sum(os.path.exists(own / file.relative_to(other)) for file in modules)
    return shared > 0 and 2 * shared >= len(modules)


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py") and folder.name.isidentifier()


def _is_project(folder: Path) -> bool:
    marked = any(os.path.exists(folder / mark) for mark in _PROJECT_MARKS)
    return marked and not _is_package(folder)


def _is_private(folder: Path) -> bool:
    """Not the home folder, the root or a folder like /tmp, whose files are of no one project."""
    if folder == folder.parent or str(folder) == os.path.expanduser("~"):
        return False
    return os.path.isdir(folder) and not folder.stat().st_mode & stat.S_ISVTX


def _repository(folder: Path) -> Path | None:
    folders = [folder, *folder.parents] if folder.is_absolute() else []
    return next((one for one in folders if os.path.exists(one / ".git")), None)
