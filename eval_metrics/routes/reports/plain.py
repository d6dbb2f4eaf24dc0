"""A summary as plain data, for JSON."""

from dataclasses import fields, is_dataclass
from typing import Any

from eval_metrics.stats.intervals import Interval


def plain_fields(record: Any) -> dict[str, Any]:
    """Like `dataclasses.asdict`, but an interval gives only its published keys."""
    return {field.name: _plain(getattr(record, field.name)) for field in fields(record)}


def _plain(value: Any) -> Any:
    if isinstance(value, Interval):
        return value.to_dict()
    if is_dataclass(value):
        return plain_fields(value)
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
