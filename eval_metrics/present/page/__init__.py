"""Web pages that are one file and need no network.

A page's template extends `base.html.jinja` and uses the macros in `parts.html.jinja`.
"""

from base64 import b64encode
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from eval_metrics.errors import counted
from eval_metrics.present.formats import printable
from eval_metrics.present.table import Table
from eval_metrics.present.text import text_width
from eval_metrics.present.view import View

_FOLDER = Path(__file__).parent
_MEDIA_TYPES = {
    "csv": "text/csv",
    "pdf": "application/pdf",
    "svg": "image/svg+xml",
    "tex": "application/x-tex",
}
# In characters: what an A4 page holds, what a column of words needs, the length from which a
# heading's word may be broken, and the space between two columns.
_PAGE_WIDTH = 112
_NARROWEST_TEXT = 18
_LONGEST_WORD = 18
_GAP = 3


def fill_page(template: Path, **values: object) -> str:
    """Every value is escaped, and its control characters are spelt out."""
    return _environment(template.parent).get_template(template.name).render(values)


def view_page(view: View) -> str:
    return fill_page(_FOLDER / "view.html.jinja", view=view)


def view_fragment(view: View) -> str:
    """For a notebook, which has its own styles."""
    return fill_page(_FOLDER / "notebook.html.jinja", view=view)


def data_address(content: bytes, suffix: str) -> str:
    """An address that holds the file itself, for a picture or a download."""
    return f"data:{_MEDIA_TYPES[suffix]};base64,{b64encode(content).decode()}"


@cache
def _environment(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _FOLDER]),
        autoescape=True,
        finalize=_finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "counted": counted,
        "data_address": data_address,
        "page_wide_parts": _page_wide_parts,
    }
    return environment


def _finalize(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _page_wide_parts(table: Table) -> list[Table]:
    """The table, in as many parts as it takes to print every column."""
    widths = []
    for at, heading in enumerate(table.headings):
        cells = table.column(at)
        texts = [cell.text + cell.marks for cell in cells] + [cell.interval for cell in cells]
        words = (min(text_width(word), _LONGEST_WORD) for word in heading.text.split())
        widest = max([*words, *map(text_width, texts)], default=0)
        widths.append(_GAP + (widest if heading.numeric else min(widest, _NARROWEST_TEXT)))
    return [table.with_columns(part) for part in table.split(widths, _PAGE_WIDTH)]
