"""Every file of a report that is text."""

from collections.abc import Mapping

from eval_metrics.files.writer import encoded
from eval_metrics.report import exhibit_files
from eval_metrics.report.contents import Contents
from eval_metrics.report.page import INDEX, page_text
from eval_metrics.report.provenance.sources import Sources


def text_files(
    contents: Contents, sources: Sources, pictures: Mapping[str, bytes]
) -> dict[str, bytes]:
    """By their paths in the report. The page embeds the SVG files among `pictures`."""
    files = exhibit_files.text_files(contents.exhibits)
    files[INDEX] = page_text(contents, sources, pictures)
    return {name: encoded(text) for name, text in files.items()}
