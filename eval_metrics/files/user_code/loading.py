"""Load a user's function, class or object."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from eval_metrics.errors import InputError, quoted, suggestion
from eval_metrics.files.user_code.identity import identity
from eval_metrics.files.user_code.imports import ImportScope, source_file

# As with any import, code that has not been edited is run once however often it is named.
_scopes: dict[tuple[str, str], ImportScope] = {}


@dataclass(frozen=True)
class Code:
    """A user's object. One that was named by a spec also has its file and its own imports.

    `fingerprint` is what tells the object from others where no source file does.
    """

    target: Any
    spec: str | None = None
    file: str | None = None
    scope: ImportScope | None = None
    fingerprint: str | None = None

    @property
    def identity(self) -> str:
        """What tells this code from other code, as far as its source files do not."""
        return self.fingerprint or f"{self.file}:{str(self.spec).rpartition(':')[2]}"

    def imports(self) -> AbstractContextManager[None]:
        """Any use of the target belongs in this context, since it may import as it runs."""
        return self.scope or nullcontext()


def load_code(given: object, *, beside: Code | None = None) -> Code:
    """The object itself, or the one that `package.module:name` or `file.py:name` names.

    Code that is part of the same application as `beside` shares its modules, and so its state.
    """
    if not isinstance(given, str):
        return Code(given, fingerprint=identity(given))
    location, _, name = given.rpartition(":")
    if not location or not name:
        raise InputError(
            f"{quoted(given)} does not name an object. Write package.module:name or file.py:name."
        )
    path = Path(os.path.realpath(location)) if location.endswith(".py") else None
    scope = _scope(location, path, beside.scope if beside else None)
    advice = "Check the name, the working folder, and that its own imports are installed."
    with scope:
        with setting_up(f"{given}: cannot import {location}", advice):
            module = _import_file(path, scope) if path else importlib.import_module(location)
        target, file = _attribute(module, name, given), source_file(module)
        in_script = module.__name__ == "__main__" or _is_running_script(file)
        return Code(target, given, file, scope, identity(target) if in_script else None)


@contextmanager
def setting_up(problem: str, advice: str) -> Iterator[None]:
    """Turn a failure of users' code, before any question is asked, into a message."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit() and a cancelled task too
        from traceback import format_exception_only

        # Unlike str(), this survives an exception whose own text raises.
        cause = format_exception_only(error)[-1].strip()
        raise InputError(f"{problem} ({cause}). {advice}") from error


def accepts(function: Callable[..., Any], *arguments: object, **keywords: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except TypeError:
        return False
    except ValueError:  # compiled code may not declare its parameters
        return bool(arguments)
    return True


def is_async(function: object) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def _scope(location: str, path: Path | None, shared: ImportScope | None) -> ImportScope:
    here = os.getcwd()
    if shared and (path is None or path.parent == shared.checkout.home):
        return shared
    key = (here, str(path or location))
    if key not in _scopes or _scopes[key].is_outdated():
        _scopes[key] = ImportScope(path, here)
    return _scopes[key]


def _is_running_script(file: str | None) -> bool:
    script = source_file(sys.modules.get("__main__"))
    return script is not None and file == os.path.realpath(script)


def _import_file(path: Path, scope: ImportScope) -> ModuleType:
    # Named by its path, so that a file called json.py does not take the place of that module.
    name = str(path).replace(".", "_")
    if name not in sys.modules:
        source = path.read_bytes()
        program = compile(source, path, "exec", dont_inherit=True)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        if package := _package(source, scope):
            module.__package__ = package
            module.__spec__ = ModuleSpec(f"{package}.{path.stem}", None, origin=str(path))
        try:
            exec(program, vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _package(source: bytes, scope: ImportScope) -> str | None:
    """The package for the file's relative imports, unless its name would lead to other code."""
    if (found := scope.checkout.package_of(source)) is None:
        return None
    package, top = found
    spec = scope.find_spec(top.name)
    return package if spec and str(top) in (spec.submodule_search_locations or ()) else None


def _attribute(target: object, name: str, spec: str) -> object:
    for part in name.split("."):
        if not hasattr(target, part):
            public = [known for known in dir(target) if not known.startswith("_")]
            raise InputError(f"{spec}: there is no {quoted(part)}. {suggestion(part, public)}")
        target = getattr(target, part)
    return target
