"""What a golden question demands of its answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from eval_metrics.files.section import Section
from eval_metrics.files.values import read_count
from eval_metrics.routes.golden.labels import as_label, folded, read_labels

CHECK_NAMES = ("count", "contains", "row_ids", "source_fields")

_NUMBER = re.compile(
    r"""
    (?<![A-Za-z0-9\#−-]) (?<![A-Za-z0-9]_)           # not within 112, MX-12 or -12
    (?<![0-9][.,:]) (?<!\s\.) (?<!^\.)               # nor the end of 3.12, 9:12 or .12
    (?> ( [1-9][0-9]{0,2} (?P<separator>[,.'\u2019\u00a0\u202f\ ]) [0-9]{3} (?![0-9])
          (?: (?P=separator) [0-9]{3} (?![0-9]) )*   # 1,200 or 1.200 or 1 200
        | [0-9]+ ) )
    (?: [.,]00? )?                                   # 12.0 is 12
    (?! [A-Za-z0-9] | [.,:-][0-9] )                  # but 12th, 12.5 and 12-05 are not
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Checks:
    count: int | None
    contains: tuple[str, ...]
    row_ids: tuple[str, ...]
    source_fields: tuple[str, ...]

    def outcomes(self, answer: str, sources: list[Mapping[str, object]]) -> dict[str, bool]:
        """Whether each check that the question has is passed."""
        passed = {}
        if self.count is not None:
            passed["count"] = str(self.count) in _whole_numbers(answer)
        if self.contains:
            text = folded(answer)
            passed["contains"] = all(folded(wanted) in text for wanted in self.contains)
        if self.row_ids:
            cited = {as_label(source.get("row_id")) for source in sources}
            passed["row_ids"] = cited.issuperset(self.row_ids)
        if self.source_fields:
            # No sources at all would otherwise pass.
            passed["source_fields"] = bool(sources) and all(
                name in source for source in sources for name in self.source_fields
            )
        return passed


def read_checks(entry: Section) -> Checks | None:
    """None when there is nothing to check."""
    entry.allow_only(CHECK_NAMES)
    count = None
    if "count" in entry and (count := read_count(str(entry.content["count"]))) is None:
        raise entry.error("count", "must be a whole number from 0, such as 12.")
    lists = [read_labels(entry, name) for name in ("contains", "row_ids", "source_fields")]
    return Checks(count, *lists) if count is not None or any(lists) else None


def _whole_numbers(text: str) -> set[str]:
    """The digits of each whole number that stands on its own."""
    return {re.sub("[^0-9]", "", match[1]) for match in _NUMBER.finditer(text)}
