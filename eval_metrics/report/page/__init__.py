"""index.html: a report's answer, then its tables and figures, then what lies behind each number."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from eval_metrics.notices import Notice
from eval_metrics.present.page import fill_page
from eval_metrics.present.table import Table
from eval_metrics.report.contents import Contents
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.tables import table_of
from eval_metrics.report.page.nulls import NullNotes
from eval_metrics.report.page.run_lists import RunLists
from eval_metrics.report.page.terms import Glossary
from eval_metrics.report.provenance.sources import Sources

INDEX = "index.html"

_MOST_CAVEATS = 5
_FILES = {"LaTeX": "tex", "PDF": "pdf", "CSV": "csv"}


@dataclass(frozen=True)
class ShownExhibit:
    """An exhibit on the page. A figure has its `picture`, and its numbers in `table`."""

    exhibit: Exhibit
    table: Table
    picture: bytes
    terms: dict[str, str]

    @property
    def id(self) -> str:
        return f"{self.exhibit.kind}-{self.exhibit.name}"

    @property
    def files(self) -> dict[str, str]:
        return {label: f"{self.exhibit.stem}.{suffix}" for label, suffix in _FILES.items()}


def page_text(contents: Contents, sources: Sources, pictures: Mapping[str, bytes]) -> str:
    """The page embeds the SVG files among `pictures`."""
    nulls, glossary = NullNotes(contents.exhibits), Glossary()
    run_lists = RunLists(contents.study, sources)

    def shown(exhibit: Exhibit) -> ShownExhibit:
        def link(entry: Entry) -> str:
            return (nulls if entry.null else run_lists).link(exhibit, entry)

        table = table_of(exhibit, link)
        picture = pictures.get(f"{exhibit.stem}.svg", b"")
        return ShownExhibit(exhibit, table, picture, glossary.terms(exhibit, table))

    exhibits = list(map(shown, contents.exhibits))
    warnings = sorted(sources.without_folders(contents.warnings), key=_urgency)
    return fill_page(
        Path(__file__).with_name(f"{INDEX}.jinja"),
        contents=contents,
        answer=contents.findings or [_summary(contents)],
        caveats=_caveats(warnings),
        exhibits=exhibits,
        nulls=nulls.notes,
        run_lists=run_lists,
        warnings=warnings,
    )


def _summary(contents: Contents) -> str:
    if not contents.exhibits:
        return "These inputs fill no table or figure. The reasons are below."
    return "The tables and figures below describe the inputs. None of them ranks systems."


def _urgency(notice: Notice) -> tuple[bool, bool]:
    """Lost evidence comes first, and what is only for information last."""
    return notice.severity == "info", not (notice.partial or notice.code == "runs.errored")


def _caveats(warnings: list[Notice]) -> list[str | tuple[str, str]]:
    messages = [notice.message for notice in warnings if notice.severity != "info"]
    if len(messages) <= _MOST_CAVEATS:
        return list(messages)
    first = messages[: _MOST_CAVEATS - 1]
    return [*first, (f"There are {len(messages) - len(first):,} more warnings.", "#warnings")]
