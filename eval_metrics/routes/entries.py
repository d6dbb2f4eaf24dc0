"""Read a document's values without ever quoting one, since any of them may be a question."""

from eval_metrics.reading.section import Section
from eval_metrics.routes.labels import as_label


def label(entry: Section, key: str) -> str:
    if (value := as_label(entry.content.get(key))) is None:
        raise entry.error(key, "is missing, blank or not text. Give it a value, as text.")
    return value


def text(entry: Section, key: str) -> str:
    if not isinstance(value := entry.content.get(key), str):
        raise entry.error(key, "is missing or not text. Give it a value, in quotes.")
    return value


def values(entry: Section, key: str) -> tuple[str, ...]:
    """A list of texts or whole numbers; one stands for a list of one."""
    given = entry.content[key] if key in entry else []
    found = [as_label(value) for value in (given if isinstance(given, list) else [given])]
    if None in found:
        raise entry.error(key, "must be a list of texts or whole numbers, none of them blank.")
    return tuple(filter(None, found))


def nested(entry: Section, key: str) -> Section:
    if key in entry and not isinstance(entry.content[key], dict):
        raise entry.error(key, "must be an object. Write its keys and values in { }.")
    return entry.section(key)


def objects(entry: Section, key: str, shape: str) -> list[Section]:
    if key not in entry:
        return []
    given = entry.content[key]
    if not isinstance(given, list) or not all(isinstance(item, dict) for item in given):
        raise entry.error(key, f"must be a list of objects. Write it as [{{{shape}}}].")
    return entry.sections(key)
