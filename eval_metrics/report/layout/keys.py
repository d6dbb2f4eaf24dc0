"""The keys of a layout that name fields or metrics."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from eval_metrics.analysis.comparison import compared_columns
from eval_metrics.engine.cohorts import field_names
from eval_metrics.engine.registry import MetricColumn, Registry
from eval_metrics.errors import InputError
from eval_metrics.files.section import Section
from eval_metrics.stats.kinds import COUNT

# These stand for what only the runs can tell.
HEADLINE, LEADER, SPREAD, TASK = "<headline>", "<leader>", "<spread>", "<task>"
PASS_FAMILIES = {"PassAt<k>": "pass@<k>", "PassHat<k>": "pass^<k>"}


class Member(NamedTuple):
    """One metric of a family, as PassAt5 is of PassAt<k>."""

    family: str
    k: int


def family_of(name: str) -> Member | None:
    stem = name.rstrip("0123456789")
    if stem != name and f"{stem}<k>" in PASS_FAMILIES:
        return Member(f"{stem}<k>", int(name.removeprefix(stem)))
    return None


@contextmanager
def at_key(section: Section, key: str) -> Iterator[None]:
    """Give the engine's refusal the place in the layout that caused it."""
    try:
        yield
    except InputError as error:
        raise section.error(key, str(error)) from None


def fields_at(section: Section, key: str) -> tuple[str, ...]:
    names = section.texts(key, [])
    with at_key(section, key):
        return field_names(",".join(names)) if names else ()


def columns_named(section: Section, key: str, name: str, registry: Registry) -> list[MetricColumn]:
    with at_key(section, key):
        return registry.columns(name)


def columns_at(
    section: Section, key: str, registry: Registry, *, compared: bool
) -> list[MetricColumn]:
    names = section.texts(key, [])
    found = (c for name in names for c in _numbers(section, key, name, registry, compared))
    return list({column.name: column for column in found}.values())


def metrics_at(section: Section, registry: Registry, *, compared: bool) -> list[MetricColumn | str]:
    """The columns and the placeholders of `metrics` and `own_metrics`."""
    names = section.texts("metrics", [])
    if section.boolean("own_metrics", False):
        names = [*names, *(metric.name for metric in registry.metrics if metric.is_defined)]
    elif not names:
        raise section.error("metrics", 'names none. Add a list, such as ["TaskSuccessRate"].')
    found: dict[str, MetricColumn | str] = {}
    for name in names:
        if name in (HEADLINE, *PASS_FAMILIES):
            found[name] = name
        else:
            found |= {c.name: c for c in _numbers(section, "metrics", name, registry, compared)}
    return list(found.values())


def sort_column(section: Section, registry: Registry) -> MetricColumn | str | None:
    """A metric that is several numbers sorts by the first."""
    name = section.text("sort_by", None)
    if name is None or name in (HEADLINE, SPREAD):
        return name
    return columns_named(section, "sort_by", name, registry)[0]


def interval_columns(section: Section, registry: Registry) -> set[str] | None:
    """The names of the columns, and the placeholders, whose intervals are printed; None for all."""
    choice = section.content.get("intervals", True)
    if isinstance(choice, bool):
        return None if choice else set()
    names = set()
    for name in section.texts("intervals"):
        if name in (HEADLINE, *PASS_FAMILIES):
            names.add(name)
        else:
            names |= {c.name for c in columns_named(section, "intervals", name, registry)}
    return names


def _numbers(
    section: Section, key: str, name: str, registry: Registry, compared: bool
) -> list[MetricColumn]:
    """A metric's name stands for all of its numbers but the count."""
    with at_key(section, key):
        found = compared_columns(registry, name) if compared else registry.columns(name)
    return [column for column in found if column.key != COUNT or column.name == name]
