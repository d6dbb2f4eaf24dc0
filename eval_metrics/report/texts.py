"""Every file of a report that is text."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from eval_metrics.engine.registry import metrics_of
from eval_metrics.errors import listed
from eval_metrics.files.writer import encoded
from eval_metrics.present.templates import fill
from eval_metrics.report import exhibit_files
from eval_metrics.report.contents import Contents
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.filling import Filled
from eval_metrics.report.exhibits.tables import table_of
from eval_metrics.report.provenance.sources import Sources

INDEX = "index.html"


def text_files(
    contents: Contents, sources: Sources, pictures: Mapping[str, bytes]
) -> dict[str, bytes]:
    """By their paths in the report. The page embeds the SVG files among `pictures`."""
    files = exhibit_files.text_files(contents.exhibits) | {
        INDEX: _page(contents, sources, pictures)
    }
    return {name: encoded(text) for name, text in files.items()}


def _page(contents: Contents, sources: Sources, pictures: Mapping[str, bytes]) -> str:
    def picture(exhibit: Exhibit) -> str:
        return b64encode(pictures.get(f"{exhibit.stem}.svg", b"")).decode()

    columns = (cell.column for exhibit in contents.exhibits for cell in exhibit.entries)
    return fill(
        Path(__file__).with_name(f"{INDEX}.jinja"),
        contents=contents,
        inputs=len(sources.inputs.evidence_files()),
        metrics=metrics_of(columns),
        table_of=table_of,
        picture=picture,
        nulls=_nulls,
    )


def _nulls(filled: Filled) -> Iterator[tuple[str, str, str]]:
    """Each metric that has nulls, with their reason and their groups."""
    style = filled.exhibits[0].item.style
    groups: dict[str, dict[str | None, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for cell in (cell for exhibit in filled.exhibits for cell in exhibit.entries):
        group = style.group_label(cell.group, cell.group.values())
        groups[cell.column.metric.name][cell.null.reason if cell.null else None][group] = None
    for name, by_reason in groups.items():
        for reason in filter(None, by_reason):
            where = "every row" if len(by_reason) == 1 else listed(by_reason[reason], most=6)
            yield name, reason, where
