"""The command that lists the runs behind a number, to be run in the report's folder."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict

from eval_metrics.engine.settings import Settings
from eval_metrics.engine.study import Study
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.provenance.sources import LAYOUT, Sources


def input_arguments(sources: Sources) -> str:
    """The report's inputs, and those of its settings that are not the defaults."""
    return shlex.join(_arguments(sources))


def listing_command(study: Study, exhibit: Exhibit, entry: Entry, inputs: str) -> str:
    item = exhibit.item
    conditions = [f"({item.condition.fragment})"] if item.condition else []
    for field, label in entry.group.items():
        # A filter may not name a result. A sweep's k is no field of the runs.
        if field in study.evidence.fields and field not in study.evidence.schema.results:
            is_compared = item.baseline is not None and field == item.group_by[0]
            labels = [label, item.baseline or ""] if is_compared else [label]
            conditions.append(_has_label(field, labels))
    command = f"eval-metrics explain {entry.column.metric.name} --list-runs {inputs}"
    if not conditions:
        return command
    return f"{command} --runs-filter {_shell_word(' AND '.join(conditions))}"


def _arguments(sources: Sources) -> Iterator[str]:
    for option, names in sources.paths.items():
        if option != LAYOUT:
            yield from (word for name in names for word in (_flag(option), name))
    for system, names in sources.systems.items():
        yield from (word for name in names for word in ("--runs", f"{system}={name}"))
    defaults = asdict(Settings())
    for option, value in asdict(sources.settings).items():
        if isinstance(value, dict):
            yield from (f"{_flag(option)}={key}={value[key]}" for key in sorted(value))
        elif value != defaults[option]:
            yield _flag(option) if value is True else f"{_flag(option)}={value}"


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def _has_label(field: str, labels: list[str]) -> str:
    name = field if field.isidentifier() else _quoted(field, '"')
    texts = [_quoted(label, "'") for label in labels]
    return f"{name} = {texts[0]}" if len(texts) == 1 else f"{name} IN ({', '.join(texts)})"


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


def _shell_word(text: str) -> str:
    """In double quotes where that is safe, since SQL's own quotes stay readable there."""
    return shlex.quote(text) if set(text) & set('"$`\\!') else f'"{text}"'
