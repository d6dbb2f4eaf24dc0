"""When two texts are the same label, and when labels are numbers."""

from unicodedata import normalize

import numpy as np

from eval_metrics.columns.columns import Array, Texts
from eval_metrics.files.values import is_missing, read_number

_ID_SUFFIXES = ("_id", "_ids", "_hash", "_hashes", "_commit")


def is_id(field: str) -> bool:
    """An id is compared exactly, since `aB` and `Ab` may well be two."""
    return field in ("id", "uuid") or field.endswith((*_ID_SUFFIXES, ".id"))


def comparable(field: str, text: str) -> str:
    """The text without its letter case and Unicode form, unless the field is an id."""
    if is_id(field):
        return text
    return text.lower() if text.isascii() else normalize("NFC", normalize("NFD", text).casefold())


def one_spelling(field: str, texts: Texts) -> Texts:
    """The texts, with each label in the commonest of its spellings."""
    if is_id(field):
        return texts
    texts = texts.distinct()
    keys = [comparable(field, label) for label in texts.labels]
    if len(set(keys)) == len(keys):
        return texts
    uses = np.bincount(texts.values, minlength=len(keys)).tolist()
    chosen: dict[str, str] = {}
    for _, label, key in sorted(zip((-n for n in uses), texts.labels, keys, strict=True)):
        chosen.setdefault(key, label)
    return texts.relabelled([chosen[key] for key in keys])


def used_labels(texts: Texts) -> set[str]:
    examples = np.full(len(texts.labels), -1)
    examples[texts.values] = np.arange(len(texts))
    return set(texts.take(examples[examples >= 0]).tolist())


def first_non_number(texts: Texts) -> str | None:
    """A value that is neither a number nor missing, if there is one."""
    used = np.flatnonzero(np.bincount(texts.values)).tolist()
    labels = map(texts.labels.__getitem__, used)
    return next((t for t in labels if not is_missing(t) and read_number(t) is None), None)


def sort_keys(texts: Texts) -> Array:
    """Numbers that order the rows as numbers, if all of them are, and otherwise as text."""
    by_text = texts.sort_keys()
    if not len(texts) or first_non_number(texts) is not None:
        return by_text
    examples = np.zeros(by_text.max(initial=0) + 1, np.intp)
    examples[by_text] = np.arange(len(by_text))
    read = map(read_number, texts.take(examples).tolist())
    numbers = [-np.inf if number is None else number for number in read]
    places: Array = np.argsort(np.argsort(numbers, kind="stable"))[by_text]
    return places
