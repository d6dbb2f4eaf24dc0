"""The names and captions of an item's parts."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256

from eval_metrics.present.formats import printable
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Scope
from eval_metrics.report.exhibits.notes import evidence_sentence
from eval_metrics.report.layout.items import CDF, Item

_LONGEST_NAME = 100


def file_names(name: str, keys: Sequence[tuple[str, ...]]) -> list[str]:
    """A name for each part. One that does not spell its values out gets their digest as well."""
    spelt = ["-".join(filter(None, [name, *key])) for key in keys]
    safe = [re.sub(r"[^A-Za-z0-9_-]+", "_", each)[:_LONGEST_NAME] for each in spelt]
    uses = Counter(each.lower() for each in safe)
    return [
        short
        if short == full and uses[short.lower()] == 1
        else f"{short}-{sha256(ascii(key).encode()).hexdigest()[:8]}"
        for key, full, short in zip(keys, spelt, safe, strict=True)
    ]


def caption_of(
    item: Item,
    metric: str,
    values: Mapping[str, str],
    scope: Scope,
    entries: Sequence[Entry],
    *,
    synthetic: bool,
) -> str:
    """`metric` and `values` say which part of the item it is."""
    style = item.style
    sentences = [f"{metric}."] if metric else []
    sentences.append(printable(item.caption))
    sentences += (f"{style.field_label(n)}: {style.value_label(n, v)}." for n, v in values.items())
    has_intervals = item.plot != CDF and any(
        entry.is_printed and entry.has_bounds and item.prints_interval(entry.column)
        for entry in entries
    )
    sentences.append(evidence_sentence(scope, has_intervals=has_intervals))
    if synthetic:
        sentences.append("Synthetic data.")
    return " ".join(filter(None, sentences))
