"""Fill a Jinja template. In one named *.html.jinja, every value is escaped."""

from pathlib import Path

import jinja2

from eval_metrics.errors import counted
from eval_metrics.present.formats import printable


def fill(template: Path, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"printable": printable, "counted": counted}
    return environment.get_template(template.name).render(values)
