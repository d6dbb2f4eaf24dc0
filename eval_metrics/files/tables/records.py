"""Rows that carry their own keys: JSON objects, and Python's dicts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eval_metrics.files.documents import LENIENT
from eval_metrics.files.nested import cell_texts
from eval_metrics.files.tables.summaries import is_no_row, is_summary
from eval_metrics.files.tables.table import TableRequest, TextTable, check_names

if TYPE_CHECKING:
    from eval_metrics.files.tables.arrow import ArrowTable

BATCH_ROWS = 2_048
# Past so many rows, large batches become arrays: turning numbers into text and back costs more
# than loading PyArrow.
ARROW_FROM_ROWS, ARROW_BATCH_ROWS = 20_000, 500

_ONE_OBJECT_EACH = "Write one JSON object for each row, with the columns as its keys."


class Records:
    """Turns one table's records into batches. Its columns are all the keys seen so far."""

    def __init__(self, path: Path, request: TableRequest, unit: str) -> None:
        self._path, self._request, self._unit = path, request, unit
        self._names: dict[Any, str] = {}
        self._selection = request.select([])
        self._decoder: Any = None
        self._rows = 0

    def batches(self, records: Iterable[Any]) -> Iterator["TextTable | ArrowTable"]:
        numbered = enumerate(records, 1)
        yield self.table(islice(numbered, BATCH_ROWS))
        while batch := list(islice(numbered, BATCH_ROWS)):
            yield self.table(batch)

    def table(self, numbered: Iterable[tuple[int, Any]]) -> "TextTable | ArrowTable":
        lines, records = [], []
        for line, record in numbered:
            if not isinstance(record, dict | Mapping):
                self.bad_row(line, f"is not a JSON object. {_ONE_OBJECT_EACH}")
            elif record.keys() <= self._names.keys() or self._admits(line, record):
                lines.append(line)
                records.append(record)
        if not self._request.is_met_by(self._names.values()):
            lacks = f"{self._unit} with a key"
            raise self._request.no_header(self._path, lacks, _ONE_OBJECT_EACH, is_empty=not lines)
        return self._table(lines, lambda key: [record.get(key) for record in records])

    def decoded(self, first_line: int, objects: Sequence[Any]) -> "TextTable | ArrowTable | None":
        """From the UTF-8 of JSON objects, quickly: what is not kept is skipped and never built.

        None unless each is an object with known keys only, so that `table` has to see to them.
        """
        if not self._names:
            return None
        try:
            self._decoder = self._decoder or self._new_decoder()
            try:
                rows = list(map(self._decoder.decode, objects))
            except ValueError:
                rows = list(map(self._decoded_leniently, objects))
        except ValueError:
            return None
        places = {key: attrgetter(f"_{at}") for at, key in enumerate(self._names)}
        lines = list(range(first_line, first_line + len(rows)))
        return self._table(lines, lambda key: list(map(places[key], rows)))

    def bad_row(self, line: int, problem: str) -> None:
        self._request.bad_row(self._path, line, problem, self._unit)

    def _admits(self, line: int, record: Mapping[Any, Any]) -> bool:
        """Takes in the new keys of a record, unless it is a summary of the rows before it."""
        if self._request.on_summary and self._names and is_no_row(record, self._names):
            self._request.on_summary(line, is_summary(record, self._names))
            return False
        keys = list(dict.fromkeys([*self._names, *record]))
        self._names = dict(zip(keys, self._request.column_names(keys), strict=True))
        check_names(self._path, list(self._names.values()))
        self._selection = self._request.select(list(self._names.values()))
        self._decoder = None
        return True

    def _new_decoder(self) -> Any:
        import msgspec

        kept = self._selection.sources
        fields: list[Any] = [
            (f"_{at}", Any if name in kept else msgspec.Raw, msgspec.field(default=None, name=key))
            for at, (key, name) in enumerate(self._names.items())
        ]
        row = msgspec.defstruct("Row", fields, forbid_unknown_fields=True, gc=False)
        return msgspec.json.Decoder(row)

    def _decoded_leniently(self, content: Any) -> Any:
        """Python writes NaN, which msgspec does not read."""
        try:
            return self._decoder.decode(content)
        except ValueError:
            record = LENIENT.decode(str(content, "utf-8"))
            if isinstance(record, dict) and record.keys() <= self._names.keys():
                return self._decoder.type(*map(record.get, self._names))
            raise

    def _table(
        self, lines: list[int], values_of: Callable[[Any], list[Any]]
    ) -> "TextTable | ArrowTable":
        keys = {name: key for key, name in self._names.items()}
        values = {name: values_of(keys[name]) for name in self._selection.sources}
        whole = {name: values[name] for name in self._selection.whole}
        reached = self._selection.reached(values)
        self._rows += len(lines)
        is_large = self._rows > ARROW_FROM_ROWS and len(lines) >= ARROW_BATCH_ROWS
        if is_large and self._request.takes_arrow:
            import numpy as np

            from eval_metrics.files.tables.arrow import ArrowTable, array_of, text_array

            with suppress(UnicodeEncodeError):  # half a character, which only text can hold
                arrays = {name: array_of(each, "strict") for name, each in whole.items()}
                arrays |= {name: text_array(each, "strict") for name, each in reached.items()}
                return ArrowTable(self._path, arrays, np.array(lines), list(keys), self._unit)
        columns = {name: cell_texts(each) for name, each in whole.items()}
        return TextTable(self._path, columns | reached, lines, list(keys), self._unit)
