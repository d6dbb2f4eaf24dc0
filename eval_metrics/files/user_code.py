"""Load a user's function, class or object, and keep what it prints out of our results."""

import importlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from eval_metrics.errors import InputError, quoted, suggestion


def load(spec: str) -> Any:
    """The object that `package.module:name` or `file.py:name` names."""
    location, _, name = spec.rpartition(":")
    if not location or not name:
        raise InputError(
            f"{quoted(spec)} does not name an object. Write package.module:name or file.py:name."
        )
    _make_importable(Path.cwd())
    try:
        is_file = location.endswith(".py")
        target: Any = _import_file(Path(location)) if is_file else importlib.import_module(location)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit() and a cancelled task too
        raise InputError(
            f"{spec}: cannot import {location} ({type(error).__name__}: {error}). "
            "Check the name, the working folder, and that its own imports are installed."
        ) from error
    for part in name.split("."):
        if not hasattr(target, part):
            public = [known for known in dir(target) if not known.startswith("_")]
            raise InputError(f"{spec}: there is no {quoted(part)}. {suggestion(part, public)}")
        target = getattr(target, part)
    return target


def accepts(function: Callable[..., Any], *arguments: object, **keywords: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except TypeError:
        return False
    except ValueError:  # compiled code may not declare its parameters
        return bool(arguments)
    return True


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _import_file(path: Path) -> ModuleType:
    real = path.resolve(strict=True)
    # Named by its path, so that two files called router.py, or one called json.py, stay apart.
    name = str(real).replace(".", "_")
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, real)
        if spec is None or spec.loader is None:
            raise ImportError("not a Python source file")
        _make_importable(real.parent)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


@contextmanager
def diverted_output(*, show: bool) -> Iterator[None]:
    """Send all that is printed to standard error, or with `show` off, nowhere.

    The descriptors are diverted too, which catches child processes and native libraries.
    """
    _flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    # A stream of its own, which the code may wrap or close. We leave it open, since a logging
    # handler made meanwhile keeps it.
    target = os.dup(2) if show else os.open(os.devnull, os.O_WRONLY)
    stream = open(target, "w", buffering=1, errors="backslashreplace")  # noqa: SIM115
    try:
        for descriptor in saved:
            os.dup2(target, descriptor)
        with redirect_stdout(stream), redirect_stderr(stream):
            yield
    finally:
        _flush()
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream is not None and not stream.closed:
            stream.flush()
