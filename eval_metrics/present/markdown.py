"""A view as Markdown, in which a user's text stays text."""

import re
from collections.abc import Iterable, Iterator

from eval_metrics.present.formats import printable
from eval_metrics.present.table import Cell, Heading, Table, raised
from eval_metrics.present.view import View

# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 65_000
_ROW_LIMITS = (100, 20, 5)
_SEE_ALL = "--format json has them all."

_SPECIALS = re.compile(r"[\\`*_\[\]<>|&$~#]")
_MENTION = re.compile(r"(?<![A-Za-z0-9])@")
_LIST_MARKER = re.compile(r"^(\d*)([-+.)])(?=[\s-]|$)")
_EMPHASIS = {"": "{}", "best": "**{}**", "tied": "<ins>{}</ins>"}


def markdown_text(text: str) -> str:
    """A zero-width space after @ keeps a label from notifying whoever has that name."""
    return _MENTION.sub("@&#8203;", _SPECIALS.sub(r"\\\g<0>", printable(text)))


def view_markdown(view: View) -> str:
    """That of a gate is cut, with a note, to the size of a comment on a pull request."""
    text = "\n".join(_blocks(view, None))
    for most in _ROW_LIMITS:
        if view.checks and len(text) > _LONGEST_COMMENT:
            text = "\n".join(_blocks(view, most))
    return text


def table_markdown(table: Table) -> str:
    """The table and its notes, without its title."""
    table = table.flattened()
    head = [markdown_text(str(heading)) for heading in table.headings]
    rule = ["--:" if heading.numeric else "---" for heading in table.headings]
    body = (map(_cell, row.cells) for row in table.rows)
    grid = "".join(f"| {' | '.join(cells)} |\n" for cells in [head, rule, *body])
    return f"{grid}\n{_paragraph(' '.join(table.notes))}\n" if table.notes else grid


def _blocks(view: View, most: int | None) -> Iterator[str]:
    yield f"## {markdown_text(view.title)}\n"
    if view.answer:
        first, *rest = view.answer
        yield " ".join([f"**{markdown_text(first.strip())}**", *map(markdown_text, rest)]) + "\n"
    yield from _tables([_checks(view)], most)
    if view.facts:
        yield _list(f"{name}: {' '.join(value.splitlines())}" for name, value in view.facts.items())
    yield from _tables(view.tables, most)
    for note in view.notes:
        yield f"{_paragraph(note)}\n"
    if view.warnings:
        yield "### Warnings\n"
        yield _list(f"{notice.message} ({notice.code})" for notice in view.warnings)


def _tables(tables: Iterable[Table], most: int | None) -> Iterator[str]:
    for table in filter(lambda table: table.rows, tables):
        if table.title:
            yield f"### {markdown_text(table.title)}\n"
        yield table_markdown(table.first_rows(most, _SEE_ALL) if most else table)


def _checks(view: View) -> Table:
    failures_first = sorted(view.checks, key=lambda check: check.passed)
    rows: list[list[Cell | str]] = [
        [Cell("pass") if check.passed else Cell("FAIL", emphasis="best"), check.name, check.detail]
        for check in failures_first
    ]
    return Table.of(["Result", "Check", Heading("Found", numeric=False)], rows, labels=2)


def _cell(cell: Cell) -> str:
    text = _EMPHASIS[cell.emphasis].format(markdown_text(cell.text.strip())) if cell.text else ""
    return text + markdown_text(f"{raised(cell.marks)} {cell.interval}".rstrip())


def _list(items: Iterable[str]) -> str:
    return "".join(f"- {_paragraph(item)}\n" for item in items)


def _paragraph(text: str) -> str:
    return _LIST_MARKER.sub(r"\1\\\2", markdown_text(text.strip()))
