"""Tell one piece of users' code from another, as far as its source files do not.

Code that is given as an object may have no file, or lie in a script that is edited to ask for the
resumption. It is known by its instructions and by all the values that it can reach.
"""

import datetime
import dis
import functools
import hashlib
import logging
import numbers
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from pathlib import PurePath
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from eval_metrics.files.user_code.checkout import is_users

_PLAIN = frozenset([str, bytes, int, float, bool, complex, type(None)])
_CONTAINERS = (dict, MappingProxyType, list, tuple, deque, set, frozenset)
_SHOWN_IN_FULL = (numbers.Number, PurePath, datetime.date, datetime.timedelta, range, bytearray)
# How many libraries' objects deep their public attributes are followed.
_LIBRARY_DEPTH = 4
# More than this is data, such as a table of embeddings, and would take seconds to go through.
_MOST_ENTRIES, _MOST_OBJECTS = 2_000, 20_000

# Code changes its own counters and caches. As a run left it, it is still the code that began it.
_began_as: dict[str, str] = {}


def identity(target: object) -> str:
    found = _fingerprint(target)
    return _began_as.get(found, found)


def note_state(target: object, began_as: str) -> None:
    """Remember what a run has made of the code, so that this process can resume the run."""
    _began_as[_fingerprint(target)] = began_as


def _fingerprint(target: object) -> str:
    hashed = hashlib.blake2b(digest_size=12)
    seen: dict[int, tuple[int, object]] = {}
    pending = deque([(target, 0)])
    while pending and len(seen) < _MOST_OBJECTS:
        value, depth = pending.popleft()
        if type(value) in _PLAIN:
            text = hex(value) if type(value) is int else ascii(value)
        elif id(value) in seen:
            text = f"#{seen[id(value)][0]}"
        else:
            seen[id(value)] = len(seen), value
            parts: list[object] = []
            with suppress(Exception):  # an object that cannot be read is known by its type
                if (known := _parts(value)) is None:
                    depth = 0 if _is_users_class(type(value)) else depth + 1
                    known = _state(value) if depth <= _LIBRARY_DEPTH else []
                parts = known
            text = f"{type(value).__qualname__}:{len(parts)}"
            pending.extend((part, depth) for part in parts)
        hashed.update(text.encode() + b"\n")
    return hashed.hexdigest()


def _parts(value: Any) -> list[object] | None:
    """What code or data of a known kind is made of. None for any other object."""
    kind = type(value)
    if issubclass(kind, _CONTAINERS):
        return [*_contents(value), *(_state(value) if _is_users_class(kind) else [])]
    if kind is FunctionType:
        return _function(value)
    if kind is CodeType:
        return [value.co_code, value.co_exceptiontable, *value.co_names, *value.co_consts]
    if issubclass(kind, type):
        return _class(value)
    if kind is MethodType:
        return [value.__func__, value.__self__]
    if kind is BuiltinMethodType:
        return [value.__name__, value.__self__]
    if issubclass(kind, functools.partial):
        return [value.func, value.args, value.keywords]
    if issubclass(kind, staticmethod | classmethod):
        return [value.__func__]
    if issubclass(kind, property):
        return [value.fget]
    if issubclass(kind, ModuleType):
        return [_attributes(value).get("__name__")]
    return _data(value)


def _data(value: Any) -> list[object] | None:
    kind = type(value)
    library = kind.__module__.partition(".")[0]
    if issubclass(kind, Enum):
        return [kind, value.name, value.value]
    if kind is re.Pattern:
        return [value.pattern, value.flags]
    if issubclass(kind, (str, *_SHOWN_IN_FULL)):
        return [str(value)]
    if issubclass(kind, logging.Filterer):  # a logger leads to every other one in the process
        return []
    if library == "numpy" and hasattr(kind, "tobytes"):
        if value.dtype.hasobject:
            return [value.tolist()]
        return [str(value.dtype), value.shape, hashlib.blake2b(value.tobytes()).digest()]
    if library == "pandas" and hasattr(kind, "axes"):
        return [part.to_numpy() for part in (value, *value.axes)]
    return None


def _contents(container: Any) -> list[object]:
    if len(container) > _MOST_ENTRIES:
        return [len(container)]
    if isinstance(container, dict | MappingProxyType):
        return [*_condensed(list(container)), *_condensed(list(container.values()))]
    is_unordered = isinstance(container, set | frozenset)
    return _condensed(sorted(container, key=ascii) if is_unordered else list(container))


def _condensed(values: list[Any]) -> list[object]:
    """A large table of plain values is quicker to take as one text."""
    return [ascii(values)] if _PLAIN.issuperset(map(type, values)) else values


def _function(function: FunctionType) -> list[object]:
    parts: list[object] = [function.__code__, function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable has no value yet
            parts.append(cell.cell_contents)
    if not _is_users_namespace(function.__globals__):
        return parts
    uses, namespace = list(_name_uses(function.__code__)), function.__globals__
    names = dict.fromkeys(use.argval for use in uses)
    read = dict.fromkeys(use.argval for use in uses if use.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    parts += [namespace[name] for name in read if name in namespace]
    modules = []
    for part in parts:  # which grows, for package.module.name
        if type(part) is ModuleType and part not in modules and _is_users_namespace(vars(part)):
            modules.append(part)
            parts.extend(vars(part)[name] for name in names if name in vars(part))
    return [*parts, vars(function)]


def _name_uses(program: CodeType) -> Iterator[dis.Instruction]:
    yield from (use for use in dis.get_instructions(program) if use.opcode in dis.hasname)
    for constant in program.co_consts:
        if isinstance(constant, CodeType):
            yield from _name_uses(constant)


def _class(kind: type) -> list[object]:
    if not _is_users_class(kind):
        return [kind.__module__, kind.__qualname__]
    members = {
        name: member
        for name, member in vars(kind).items()
        if not name.startswith("__") or type(member) is FunctionType
    }
    members.pop("__annotate_func__", None)  # from Python 3.14, it leads to the class's line number
    # A docstring may serve as a prompt. The one that a dataclass makes up varies between runs.
    if not str(kind.__doc__).startswith(f"{kind.__name__}("):
        members["__doc__"] = kind.__doc__
    return [kind.__qualname__, kind.__bases__, members]


def _state(value: object) -> list[object]:
    kind, attributes = type(value), _attributes(value)
    # A script's parsed options are within its router's reach, and this one is meant to change.
    attributes.pop("resume", None)
    if not _is_users_class(kind):
        public = (name for name in attributes if name[0] != "_" or name == "__wrapped__")
        return [kind, {name: attributes[name] for name in sorted(public)}]
    for base in kind.__mro__:
        for name, slot in vars(base).items():
            if type(slot) is MemberDescriptorType and name != "resume":
                with suppress(AttributeError):
                    attributes[name] = slot.__get__(value)
    return [kind, dict(sorted(attributes.items()))]


def _attributes(value: object) -> dict[str, Any]:
    try:  # not vars(), which would set a lazy object loading
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def _is_users_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return module is None or _is_users_namespace(object.__getattribute__(module, "__dict__"))


def _is_users_namespace(namespace: dict[str, Any]) -> bool:
    name, file = namespace.get("__name__"), namespace.get("__file__")
    return name == "__main__" or (is_users(file) if file else name not in sys.stdlib_module_names)
