"""Checked access to a parsed document, so that every mistake names its file, key and remedy."""

from collections.abc import Collection
from typing import Any, TypeVar, cast

from eval_metrics.errors import InputError, quoted, suggestion
from eval_metrics.files.values import MAX_MAGNITUDE

Default = TypeVar("Default")
_REQUIRED: Any = object()
_TYPE_NAMES: dict[type, str] = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number with a point",
    list: "a list",
    dict: "an object",
    type(None): "empty",
}


class Section:
    """One table of keys. A getter without a default requires its key; null counts as absent."""

    def __init__(self, content: Any, source: object, where: str = "") -> None:
        self.source = source
        self.where = where
        if not isinstance(content, dict):
            raise self.error("", f"must be an object (a table of keys), not {_shown(content)}.")
        self.content: dict[str, Any] = {str(key): value for key, value in content.items()}

    def __contains__(self, key: str) -> bool:
        return self.content.get(key) is not None

    def error(self, key: str, problem: str) -> InputError:
        return InputError(": ".join(filter(None, [str(self.source), self._path(key), problem])))

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.content:
            if key not in keys:
                raise self.error(key, f"unknown key. {suggestion(key, keys)}")

    def require_version(self, newest: int, key: str = "version") -> None:
        """A format's version. A document without one is of version 1."""
        if not 1 <= self.integer(key, 1) <= newest:
            raise self.error(key, f"this release reads up to {newest}. Upgrade eval-metrics.")

    def text(self, key: str, default: Default = _REQUIRED) -> str | Default:
        return cast("str | Default", self._get(key, default, (str,), "text, in quotes"))

    def boolean(self, key: str, default: Default = _REQUIRED) -> bool | Default:
        return cast("bool | Default", self._get(key, default, (bool,), "true or false"))

    def integer(self, key: str, default: Default = _REQUIRED) -> int | Default:
        return cast("int | Default", self._get(key, default, (int,), "a whole number"))

    def number(self, key: str, default: Default = _REQUIRED) -> float | Default:
        value = self._get(key, default, (int, float), "a number, without quotes")
        if key in self and not abs(value) <= MAX_MAGNITUDE:
            raise self.error(key, f"must be a finite number, not {quoted(value)}.")
        return cast("float | Default", value)

    def choice(
        self, key: str, choices: Collection[str], default: Default = _REQUIRED
    ) -> str | Default:
        value = self._get(key, default, (str,), f"one of {', '.join(choices)}")
        if key in self and value not in choices:
            raise self.error(key, f"{quoted(value)} is unknown. {suggestion(value, choices)}")
        return cast("str | Default", value)

    def texts(self, key: str, default: Default = _REQUIRED) -> list[str] | Default:
        """A list of texts; one text stands for a list of one."""
        value = self._get(key, default, (list, str), "a list of texts")
        if key not in self:
            return default
        items = [value] if isinstance(value, str) else value
        if not all(isinstance(item, str) for item in items):
            raise self.error(key, "every entry must be text, in quotes.")
        return items

    def section(self, key: str) -> "Section":
        """A nested table; empty when absent."""
        return Section(self.content[key] if key in self else {}, self.source, self._path(key))

    def sections(self, key: str) -> list["Section"]:
        """A list of tables, numbered from 1 in messages; empty when absent."""
        entries = self._get(key, [], (list,), "a list of objects (tables)")
        return [
            Section(entry, self.source, f"{self._path(key)}[{number}]")
            for number, entry in enumerate(entries, 1)
        ]

    def _get(self, key: str, default: Any, types: tuple[type, ...], expected: str) -> Any:
        if key not in self:
            if default is _REQUIRED:
                raise self.error(key, f"is missing. Add it: {expected}.")
            return default
        value = self.content[key]
        if type(value) not in types:
            raise self.error(key, f"must be {expected}, not {_shown(value)}.")
        return value

    def _path(self, key: str) -> str:
        return ".".join(filter(None, [self.where, key]))


def _shown(value: object) -> str:
    # The value itself is not shown: it may be private, or huge through YAML's aliases.
    return _TYPE_NAMES.get(type(value), "a date or the like")
