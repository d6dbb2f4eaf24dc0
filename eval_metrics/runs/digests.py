"""Digests of what was read. A file's hash would miss the rows that are still in its WAL."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from eval_metrics.columns.cells import SEPARATOR, Cells
from eval_metrics.files.tables import Table


class Digests:
    """For each input, a digest of each of its tables. The order of rows does not count."""

    def __init__(self) -> None:
        self._sums: dict[Path, dict[str, int]] = {}
        self.columns: dict[Path, dict[str, set[str]]] = {}

    def add_table(self, path: Path, table: str, columns: Iterable[str]) -> None:
        from hashlib import sha256

        self.columns.setdefault(path, {}).setdefault(table, set()).update(columns)
        if not isinstance(columns, Mapping):
            return
        names = sorted(columns)
        heading = json.dumps(names).encode()
        rows = zip(*(columns[name].split() for name in names), strict=True)
        total = sum(int.from_bytes(sha256(SEPARATOR.join((heading, *r))).digest()) for r in rows)
        sums = self._sums.setdefault(path, {})
        sums[table] = (sums.get(table, 0) + total) % 2**256

    def add_columns(self, path: Path, columns: Iterable[str]) -> None:
        self.columns.setdefault(path, {}).setdefault("rows", set()).update(columns)

    def add_file(self, path: Path) -> None:
        self.columns.setdefault(path, {})

    def add_rows(self, table: Table) -> None:
        cells = {name: Cells.of_texts(texts) for name, texts in table.columns.items()}
        self.add_table(table.path, "rows", cells)

    def add_document(self, path: Path, document: object) -> None:
        self.add_table(path, "content", {"json": Cells.of([json.dumps(document, sort_keys=True)])})

    def to_dict(self) -> dict[Path, dict[str, str]]:
        return {
            path: {table: f"{total:064x}" for table, total in sorted(sums.items())}
            for path, sums in self._sums.items()
        }
