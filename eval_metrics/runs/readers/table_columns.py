"""Which column of a user's table gives each field, and what to say when none gives an outcome."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from eval_metrics.errors import InputError, UnknownColumnError, quoted, suggestion
from eval_metrics.files.documents import LENIENT, json_or_none
from eval_metrics.files.nested import cell_at
from eval_metrics.files.tables import InMemory, listed_names, path_of, read_batches
from eval_metrics.files.values import is_missing, is_verdict, read_number
from eval_metrics.runs.readers import is_packed_log
from eval_metrics.runs.source import Source

if TYPE_CHECKING:
    from eval_metrics.runs.reading import Request

_OUTCOME_NAME = re.compile(
    r"pass|success|succeed|solved|correct|outcome|result|verdict|status|match|(?<![a-z])(ok|win)"
)
_SCORE_NAME = re.compile(r"score|reward|acc|grade|rating|f1|bleu|rouge|quality|similarity")
# To take one of these for `passed` would turn the result upside down.
_NO_OUTCOME_NAME = re.compile(r"fail|error|incorrect|unresolved|wrong|dry_run|trial|epoch|id$")
_MOST_DEPTH, _MOST_KEYS = 3, 50


class ColumnChoice:
    """The fields to read, and the columns that may give each, best first."""

    def __init__(self, request: "Request") -> None:
        schema = request.needs.schema
        self._given, self._score = request.columns, request.score and request.score.strip().lower()
        self._verdicts = schema.outcomes
        self._needed = request.needs.columns()
        names = {*self._needed, *self._given, "score"}
        # What two sources both record of a run is held against each other, needed or not.
        self._compares = request.has_several_inputs
        if self._compares:
            self.types = {name: schema.type_of(name) for name in sorted({*names, *schema.types})}
        else:
            self.types = {n: self._needed.get(n, schema.type_of(n)) for n in sorted(names)}
        self._columns = {field: self._candidates(field) for field in self.types}
        self.keep = frozenset(name for names in self._columns.values() for name in names)
        self.outcomes = [
            name for each in (*self._verdicts, "score") for name in self._columns[each]
        ]
        self.required = [*self._columns["run_id"], *self.outcomes]
        self._chosen: dict[frozenset[str], dict[str, str]] = {}

    def _candidates(self, field: str) -> list[str]:
        given = self._score if field == "score" and self._score else self._given.get(field)
        usual = [field, self._given.get("model", "model")] if field == "system" else [field]
        return [given, *usual] if given else usual

    def of(self, names: Collection[str]) -> dict[str, str]:
        """For a table with these columns, the column of each field that is worth reading."""
        if (key := frozenset(names)) not in self._chosen:
            self._chosen[key] = self._choose(key)
        return self._chosen[key]

    def _choose(self, names: frozenset[str]) -> dict[str, str]:
        found = {
            field: present[0]
            for field, candidates in self._columns.items()
            if (present := [name for name in candidates if name in names])
        }
        if self._compares and "run_id" in found:
            return found
        wanted = {*self._needed, *self._given}
        if found.keys().isdisjoint(self._verdicts):
            wanted.add("score")
        return {field: name for field, name in found.items() if field in wanted}


def check_columns(
    sources: Sequence[Source], request: "Request", tables: Sequence[Path | InMemory]
) -> None:
    """Refuses an option that names no column, and inputs of which none has an outcome."""
    offered = frozenset().union(*(source.offered for source in sources))
    for field, name in request.columns.items():
        if name not in offered and any(map(len, sources)):
            problem = f"--column {field}={name}: no table has a column or key {quoted(name)}."
            raise UnknownColumnError(f"{problem} {suggestion(name, sorted(offered))}", field)
    score = (request.score or "").strip().lower()
    with_rows = {source.path(0) for source in sources if len(source)}
    only_tables = with_rows <= set(map(path_of, tables))
    if score and score not in offered and only_tables and offered:
        raise InputError(
            f"--score: no table has a column {quoted(score)}. {suggestion(score, sorted(offered))}"
        )
    outcomes = {*request.needs.schema.outcomes, "score"}
    if all(outcomes.isdisjoint(source.built.columns) for source in sources):
        for table in tables:
            if path_of(table) in with_rows:
                raise no_outcome_error(table, request.columns)


def no_outcome_error(
    table: Path | InMemory, given: Mapping[str, str], otherwise: InputError | None = None
) -> InputError:
    """Names the likely columns and the option to add. It shows no cell: they may be private."""
    path = path_of(table)
    if is_packed_log(path):
        return InputError(f"{path}: is a harness's log, which is not read through gzip. Unpack it.")
    try:
        start = next(read_batches(table, (), on_bad_row=lambda *_: None))
    except InputError as error:
        return otherwise or error
    columns = dict(_flattened(start.columns))
    for field in given.keys() & {"passed", "score"}:
        return InputError(
            f"--column {field}={given[field]}: {path} has no column or key {quoted(given[field])}. "
            + suggestion(given[field], columns)
        )
    options = _likely_options(columns)
    if not options and otherwise and (len(start) < 2 or len(start.header) < 2):
        return otherwise
    if options:
        others = f" Other likely ones: {'; '.join(options[1:5])}." if options[1:] else ""
        remedy = f"If that is what the column means, add {options[0]}.{others}"
        if others and not any(map(_says_what_it_holds, columns)):
            remedy += (
                " If each of these columns is a system, give the table one row for each system "
                "and task instead, with the columns system, task_id and passed or score."
            )
    else:
        remedy = "Name the one that has it, with --column passed=COLUMN or --column score=COLUMN."
    return InputError(
        f"{path}: has no outcome, since no column is named passed or score. "
        f"Its columns are {listed_names(filter(None, start.header))}. {remedy}"
    )


def _says_what_it_holds(name: str) -> bool:
    return bool(_OUTCOME_NAME.search(name) or _SCORE_NAME.search(name))


def _flattened(
    columns: Mapping[str, Sequence[str | None]], depth: int = 1
) -> Iterator[tuple[str, list[str]]]:
    """The filled cells of each column, and of each dotted name that reaches into its JSON."""
    for name, cells in columns.items():
        filled = [cell for cell in cells if cell and not is_missing(cell)]
        yield name, filled
        inside = json_or_none(filled[0], LENIENT) if filled and depth < _MOST_DEPTH else None
        if isinstance(inside, dict):
            keys = [key.lower() for key in inside][:_MOST_KEYS]
            nested = {f"{name}.{key}": [cell_at(cell, key) for cell in filled[:50]] for key in keys}
            yield from _flattened(nested, depth + 1)


def _likely_options(columns: Mapping[str, list[str]]) -> list[str]:
    ranked = []
    for name, cells in columns.items():
        if not cells or _NO_OUTCOME_NAME.search(name):
            continue
        numbers = list(map(read_number, cells))
        if all(map(is_verdict, cells)) and not _SCORE_NAME.search(name):
            ranked.append((0 if _OUTCOME_NAME.search(name) else 2, f"passed={name}"))
        elif None not in numbers and _says_what_it_holds(name):
            ranked.append((1, f"score={name}"))
        elif all(map(is_verdict, cells)):
            ranked.append((1, f"passed={name}"))
        elif all(number is not None and 0 <= number <= 1 for number in numbers):
            ranked.append((3, f"score={name}"))
    return [f"--column {quote(option)}" for _, option in sorted(ranked, key=lambda each: each[0])]
