"""JSON, TOML and YAML, within limits."""

import json
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.paths import StrPath, open_text

MAX_JSON_DEPTH = 100
MAX_JSON_BYTES = 256 << 20
MAX_SETTINGS_BYTES = 1 << 20

_EXPONENT = re.compile(r"[-+]?[0-9]+(?:\.[0-9]*)?[eE][-+]?[0-9]+$")
_CONTAINERS = (dict, list)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON number")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(key)} is given twice")
    return mapping


# Python writes NaN and Infinity, which JSON does not have.
LENIENT = json.JSONDecoder()
_STRICT = json.JSONDecoder(parse_constant=_refuse_constant)
_DOCUMENT = json.JSONDecoder(parse_constant=_refuse_constant, object_pairs_hook=_unique_keys)


def parse_json(text: str, decoder: json.JSONDecoder = _STRICT) -> Any:
    """Strict JSON. Raises ValueError, also for nesting past the limit."""
    too_deep = f"nested deeper than the limit of {MAX_JSON_DEPTH}"
    try:
        value = decoder.decode(text)
    except RecursionError:
        raise ValueError(too_deep) from None
    if text.count("[") + text.count("{") > MAX_JSON_DEPTH and _is_too_deep(value):
        raise ValueError(too_deep)
    return value


def _is_too_deep(value: Any) -> bool:
    """Python's own limit differs between versions, and would be met later, by other code."""
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        level = [
            member
            for parent in level
            if isinstance(parent, _CONTAINERS)
            for member in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(member, _CONTAINERS)
        ]
        if not level:
            return False
    return True


def json_or_none(text: str, decoder: json.JSONDecoder = _STRICT) -> Any:
    try:
        return parse_json(text, decoder)
    except ValueError:
        return None


def read_json(path: StrPath) -> Any:
    return _read(path, "JSON", lambda text: parse_json(text, _DOCUMENT), MAX_JSON_BYTES)


def read_toml(path: StrPath) -> Any:
    import tomllib

    return _read(path, "TOML", tomllib.loads, MAX_SETTINGS_BYTES)


def read_yaml(path: StrPath) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
            node = super().compose_mapping_node(anchor)
            _unique_keys([(k.value, v) for k, v in node.value if isinstance(k, yaml.ScalarNode)])
            return node

    # PyYAML follows YAML 1.1, in which 1e-3 is text.
    Loader.add_implicit_resolver("tag:yaml.org,2002:float", _EXPONENT, list("-+0123456789"))

    def parse(text: str) -> Any:
        try:
            return yaml.load(text, Loader)
        except yaml.YAMLError as error:
            raise ValueError(" ".join(str(error).split())) from error

    return _read(path, "YAML", parse, MAX_SETTINGS_BYTES)


def _read(path: StrPath, language: str, parse: Callable[[str], Any], max_bytes: int) -> Any:
    with open_text(path, max_bytes) as file:
        text = file.read()
    try:
        return parse(text)
    except RecursionError as error:
        raise InputError(f"{path}: is nested too deeply. Flatten it.") from error
    except ValueError as error:
        raise InputError(f"{path}: is not valid {language}: {error}. Correct the file.") from error
