"""index.html: a report's answer, then its tables and figures, then what lies behind each number."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from eval_metrics.present.page import fill_page
from eval_metrics.present.table import Table
from eval_metrics.report.contents import Contents
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.tables import table_of
from eval_metrics.report.page.nulls import NullNotes
from eval_metrics.report.page.opening import answer, caveats, most_urgent_first
from eval_metrics.report.page.run_lists import RunLists
from eval_metrics.report.page.terms import Glossary
from eval_metrics.report.provenance.sources import Sources

INDEX = "index.html"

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
        terms = glossary.terms(exhibit, table)
        return ShownExhibit(exhibit, table, pictures.get(f"{exhibit.stem}.svg", b""), terms)

    exhibits = list(map(shown, contents.exhibits))
    warnings = most_urgent_first(sources.without_folders(contents.warnings))
    return fill_page(
        Path(__file__).with_name(f"{INDEX}.jinja"),
        contents=contents,
        answer=answer(contents),
        caveats=caveats(contents, warnings),
        exhibits=exhibits,
        nulls=nulls.notes,
        run_lists=run_lists,
        warnings=warnings,
    )
