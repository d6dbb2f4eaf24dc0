"""What a golden question demands of its answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from eval_metrics.files.section import Section
from eval_metrics.files.values import read_count
from eval_metrics.routes.golden.labels import as_label, read_labels
from eval_metrics.routes.golden.wording import contains, stated_counts

CHECK_NAMES = ("count", "contains", "row_ids", "source_fields")


@dataclass(frozen=True, slots=True)
class Checks:
    """The demands of one question. An answer passes when it meets them all."""

    count: int | None
    contains: tuple[str, ...]
    row_ids: tuple[str, ...]
    source_fields: tuple[str, ...]

    def outcomes(self, answer: str, sources: list[Mapping[str, object]]) -> dict[str, bool]:
        """Whether each check that the question has is passed."""
        passed = {}
        if self.count is not None:
            passed["count"] = str(self.count) in stated_counts(answer)
        if self.contains:
            passed["contains"] = contains(answer, self.contains)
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
