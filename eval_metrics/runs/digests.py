"""The record of what was read, from which a report takes its digests."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eval_metrics.files.tables import TextTable

# The parts of an input that are no table of a database.
ROWS, DOCUMENT, BYTES = "rows", "content", "bytes"


class Digests:
    """What each input's digests must cover: its parts that were read, each with its columns."""

    def __init__(self) -> None:
        self.parts: dict[Path, dict[str, set[str]]] = {}

    def add_table(self, path: Path, table: str, columns: Iterable[str]) -> None:
        """A table of a database. The file's own hash would miss the rows still in its WAL."""
        self.parts.setdefault(path, {}).setdefault(table, set()).update(columns)

    def add_columns(self, path: Path, columns: Iterable[str]) -> None:
        """Columns of a file that is one table."""
        self.add_table(path, ROWS, columns)

    def add_rows(self, table: "TextTable") -> None:
        self.add_columns(table.path, table.columns)

    def add_document(self, path: Path) -> None:
        """JSON or TOML, whose comments and spacing do not count."""
        self.add_table(path, DOCUMENT, ())

    def add_file(self, path: Path) -> None:
        self.add_table(path, BYTES, ())
