"""Labels in a document. No message quotes a value, since any of them may be a question."""

from eval_metrics.files.section import Section
from eval_metrics.routes.labels import as_label


def label(entry: Section, key: str) -> str:
    if (value := as_label(entry.content.get(key))) is None:
        raise entry.error(key, "is missing, blank or not text. Give it a value, as text.")
    return value


def values(entry: Section, key: str) -> tuple[str, ...]:
    """A list of texts or whole numbers; one stands for a list of one."""
    given = entry.content[key] if key in entry else []
    found = [as_label(value) for value in (given if isinstance(given, list) else [given])]
    if None in found:
        raise entry.error(key, "must be a list of texts or whole numbers, none of them blank.")
    return tuple(filter(None, found))
