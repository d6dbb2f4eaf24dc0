"""The golden set: a JSON document or a table."""

import json
import unicodedata
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.documents import json_or_none, parse_json, read_json
from eval_metrics.files.paths import StrPath
from eval_metrics.files.section import Section
from eval_metrics.files.tables import Format, format_of, read_table
from eval_metrics.files.user_code import digest
from eval_metrics.routes.golden.checks import Checks, read_checks
from eval_metrics.routes.golden.labels import as_label, read_label

COLUMNS = ("id", "question", "expected_route")
_JSON_COLUMNS = ("history", "conversation_history", "checks")

History = list[dict[str, str]]


@dataclass(frozen=True, slots=True)
class Question:
    """One entry of the golden set. Any of its `accepted_routes` is right.

    `rewritten` is what a contextualizer made of the text, once it has changed it.
    """

    id: str
    text: str
    accepted_routes: tuple[str, ...]
    turns: tuple[tuple[str, str], ...]
    checks: Checks | None
    rewritten: str | None = None

    @property
    def expected_route(self) -> str:
        return self.accepted_routes[0]

    def wording_digest(self) -> str:
        """What tells a reworded question from this one, without giving either away."""
        texts = [self.text, *(text for turn in self.turns for text in turn)]
        return digest(
            unicodedata.normalize("NFC", "\n".join(" ".join(one.split()) for one in texts))
        )

    def checks_digest(self) -> str | None:
        if self.checks is None:
            return None
        return digest(self.wording_digest() + json.dumps(astuple(self.checks)))

    def history(self) -> History:
        """A fresh copy, for users' code to change as it likes."""
        return [{"role": role, "content": content} for role, content in self.turns]

    def private_texts(self) -> list[str]:
        return [self.text, *(content for _, content in self.turns)]


@dataclass(frozen=True)
class GoldenSet:
    """The questions of one file, and the tables that a router is told about."""

    name: str
    questions: list[Question]
    tables_json: str

    def metadata(self) -> dict[str, Any]:
        """A fresh copy of all that a router is told beside the question."""
        return {"datasets": [], "tables": json.loads(self.tables_json)}


def read_golden(path: StrPath, *, with_checks: bool = False) -> GoldenSet:
    """Checks are read only when asked for, so that a mistake in one does not stop routing."""
    source = Path(path)
    if (document := _document(source)) is not None:
        rows = iter(document.sections("questions"))
        tables = _tables(document)
    else:
        rows, tables = _rows(source), []
    questions: dict[str, Question] = {}
    for row in rows:
        question = _question(row, with_checks)
        if question.id in questions:
            raise row.error("id", f"{quoted(question.id)} is repeated. Give each question its own.")
        questions[question.id] = question
    if not questions:
        raise InputError(
            f'{source}: has no questions. Add some, as rows or as a "questions" list, '
            f"each with {', '.join(COLUMNS)}."
        )
    return GoldenSet(source.name, list(questions.values()), json.dumps(tables))


def _document(path: Path) -> Section | None:
    """None for a table, which may also be JSON in one of the shapes that pandas writes."""
    if format_of(path) is not Format.JSON or path.suffix.lower() == ".gz":
        return None
    content = read_json(path)
    if not isinstance(content, dict):
        return Section({"questions": content}, path)
    is_table = "questions" not in content and content.keys() & {"expected_route", "data"}
    return None if is_table else Section(content, path)


def _rows(path: Path) -> Iterator[Section]:
    table = read_table(path, COLUMNS, [*COLUMNS, *_JSON_COLUMNS])
    table.require(COLUMNS)
    nested = [name for name in _JSON_COLUMNS if name in table.columns]
    for at in range(len(table)):
        row = Section({name: table.columns[name][at] for name in COLUMNS}, table.place(at))
        for name in nested:
            try:
                row.content[name] = parse_json(table.columns[name][at] or "null")
            except ValueError:
                raise row.error(name, "is not valid JSON. Correct the cell, or empty it.") from None
        yield row


def _question(row: Section, with_checks: bool) -> Question:
    identifier, text = read_label(row, "id"), _trimmed(row.text("question"))
    if not text:
        raise row.error("question", "is blank. Write the question, or remove the entry.")
    history_key = "history" if row.content.get("history") else "conversation_history"
    turns = tuple((turn.text("role"), turn.text("content")) for turn in row.sections(history_key))
    checks = read_checks(row.section("checks")) if with_checks else None
    return Question(identifier, text, _accepted_routes(row), turns, checks)


def _trimmed(text: str) -> str:
    """The text as it would come from any format, saved on any system."""
    return text.strip().replace("\r\n", "\n")


def _accepted_routes(row: Section) -> tuple[str, ...]:
    """One route, or several as a list or with `|` between them."""
    given = row.content.get("expected_route")
    if isinstance(given, str):
        given = _list_in_cell(given) or given.split("|")
    routes = [as_label(route) for route in (given if isinstance(given, list) else [given])]
    if not routes or None in routes:
        raise row.error(
            "expected_route", "is missing, blank or not text. Give a route, or a list of routes."
        )
    return tuple(dict.fromkeys(filter(None, routes)))


def _list_in_cell(cell: str) -> list[object] | None:
    """A list as JSON writes it, or as pandas does."""
    if not cell.startswith("["):
        return None
    routes = json_or_none(cell) or json_or_none(cell.replace("'", '"'))
    return routes if isinstance(routes, list) else None


def _tables(document: Section) -> list[dict[str, Any]]:
    sheets = document.section("profile").sections("sheets")
    return [
        {
            "filename": document.text("source_file", ""),
            "sheet": sheet.content.get("name", ""),
            "table": f"golden_sheet_{number}",
            "rows": sheet.content.get("rows") or 0,
            "columns": sheet.content.get("columns") or [],
            "semantic_columns": sheet.section("detected").content.get("semantic") or [],
        }
        for number, sheet in enumerate(sheets, 1)
    ]
