# mypy: disable-error-code="import-untyped"
"""A large CSV file through PyArrow, a block at a time.

PyArrow reads a block only where it must give what the careful parser would. A block with anything
unusual in it, such as a blank row or a second header, goes to the careful parser.
"""

import io
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from eval_metrics.files.tables.arrow import ArrowArray, ArrowTable, selected, spans, trimmed
from eval_metrics.files.tables.delimited import Parser, split_line, text_lines
from eval_metrics.files.tables.formats import BYTE_ORDER_MARK
from eval_metrics.files.tables.rows import RowBatcher, is_blank
from eval_metrics.files.tables.stray_quotes import swallows_rows
from eval_metrics.files.tables.summaries import is_total_row
from eval_metrics.files.tables.table import TextTable

BLOCK_BYTES = 2 << 20
_QUOTE, _LINE_FEED, _RETURN = b'"\n\r'
# Each byte in lower case, with all those outside ASCII as one.
_FOLDED = np.frombuffer(bytes(range(128)).lower() + b"\x80" * 128, np.uint8)


def pieces(
    file: BinaryIO, parser: Parser, rows: RowBatcher, first_line: int
) -> Iterator[TextTable | ArrowTable]:
    """The rows from `first_line` on. The file stands at its start."""

    def carefully(source: BinaryIO, line: int, skipped: int = 0) -> Iterator[TextTable]:
        with closing(text_lines(parser.path, source, line - skipped)) as lines:
            yield from rows.batches(parser.records(islice(lines, skipped, None), line))

    position, line, skipped = file.tell(), first_line, first_line - 1
    content = b""
    while content := content + (more := file.read(BLOCK_BYTES)):
        if len(more) < BLOCK_BYTES and not content.endswith(b"\n"):
            content += b"\n"
        block = Block.at_start_of(content, parser.delimiter, skipped)
        if block is None:  # with irregular quotes, only the careful parser knows where rows end
            file.seek(position)
            yield from carefully(file, line, skipped)
            return
        if (table := _parsed(block, rows, line)) is None:
            yield from carefully(io.BytesIO(block.content), line)
        else:
            yield table
        position, line, skipped = position + block.stop, line + len(block.line_stops), 0
        content = content[block.stop :]


class Block:
    """Whole rows, of one line or more, in which every quote is where RFC 4180 allows one."""

    def __init__(
        self,
        content: memoryview,
        delimiter: str,
        line_stops: NDArray[Any],
        last_lines: NDArray[Any],
        stop: int,
    ) -> None:
        self.content, self.delimiter, self.line_stops = content, delimiter, line_stops
        self.stop = stop
        self.bytes = np.frombuffer(content, np.uint8)
        self.line_starts = np.concatenate([[0], line_stops[:-1]])
        first_lines = np.concatenate([[0], last_lines[:-1] + 1])
        self.has_long_rows = len(last_lines) < len(line_stops)
        first_bytes = self.bytes.take(self.line_starts.take(first_lines))
        is_row = (first_bytes != _LINE_FEED) & (first_bytes != _RETURN)
        self.first_lines, self.last_lines = first_lines[is_row], last_lines[is_row]

    @classmethod
    def at_start_of(cls, content: bytes, delimiter: str, skipped: int) -> "Block | None":
        """The whole rows after so many lines. None if there is none, or a quote is irregular."""
        codes = np.frombuffer(content, np.uint8)
        is_end = codes == _LINE_FEED
        if _RETURN in content:
            is_end[:-1] |= (codes[:-1] == _RETURN) & ~is_end[1:]
        stops = np.flatnonzero(is_end) + 1
        if len(stops) <= skipped:
            return None
        start = int(stops[skipped - 1]) if skipped else 0
        codes, stops = codes[start:], stops[skipped:] - start
        last_lines = np.arange(len(stops))
        if content.find(_QUOTE, start) >= 0:
            quotes = np.flatnonzero(codes == _QUOTE)
            last_lines = np.flatnonzero(np.searchsorted(quotes, stops) % 2 == 0)
            if not len(last_lines):
                return None
            stops = stops[: last_lines[-1] + 1]
            if not _are_regular(codes, quotes[: np.searchsorted(quotes, stops[-1])], delimiter):
                return None
        stop = start + int(stops[-1])
        return cls(memoryview(content)[start:stop], delimiter, stops, last_lines, stop)

    def is_plain_utf8(self) -> bool:
        if self.bytes.max() < 128:
            return True
        return BYTE_ORDER_MARK.decode() not in str(self.content, "utf-8")

    def row(self, at: int) -> list[str]:
        start, stop = self.line_starts[self.first_lines[at]], self.line_stops[self.last_lines[at]]
        return split_line(str(self.content[start:stop], "utf-8"), self.delimiter)

    def rows_of_full_lines(self, columns: int) -> list[int]:
        """The rows of several lines in which each line has delimiters enough to be a row."""
        if not self.has_long_rows:
            return []
        delimiters = np.flatnonzero(self.bytes == ord(self.delimiter))
        counts = np.diff(np.searchsorted(delimiters, self.line_stops), prepend=0)
        is_short = (counts < columns - 1) & (self.line_stops - self.line_starts > len("\r\n"))
        has_short = np.logical_or.reduceat(is_short, self.first_lines)
        return np.flatnonzero((self.last_lines > self.first_lines) & ~has_short).tolist()


def _are_regular(codes: NDArray[np.uint8], quotes: NDArray[Any], delimiter: str) -> bool:
    """Whether each quote opens a cell, closes one, or is one of a pair inside."""
    is_boundary = np.zeros(256, bool)
    is_boundary[[ord(delimiter), _QUOTE, _LINE_FEED, _RETURN]] = True
    # Before the first byte, the clipped index finds the quote itself.
    before, after = codes.take(quotes[::2] - 1, mode="clip"), codes.take(quotes[1::2] + 1)
    return bool(is_boundary.take(before).all() and is_boundary.take(after).all())


def _parsed(block: Block, rows: RowBatcher, first_line: int) -> ArrowTable | None:
    """None if the block needs the careful parser."""
    if not len(block.first_lines) or not block.is_plain_utf8():
        return None
    commas = rows.decimal_commas
    if commas and not commas.has_a_comma:
        commas.see(map(str.strip, block.row(0)))
        if not commas.has_a_comma and (block.bytes == ord(",")).any():
            return None
    wanted = {name: rows.positions[name] for name in rows.selection.sources}
    try:
        arrays = _arrays(block, len(rows.names), {*wanted.values(), *rows.probes})
    except ValueError:  # such as a row with too few cells
        return None
    first, last = (trimmed(arrays[at]) for at in rows.probes)
    if len(first) != len(block.first_lines):
        return None
    may_be_blank = (np.diff(spans(first)[1]) == 0) & (np.diff(spans(last)[1]) == 0)
    suspects = {
        *np.flatnonzero(may_be_blank).tolist(),
        *_resembling(first, rows.telling_words),
        *_resembling(last, rows.telling_words),
        *block.rows_of_full_lines(len(rows.names)),
    }
    for row in map(block.row, suspects):
        is_no_row = is_blank(row) or rows.is_header(row) or is_total_row(row)
        if is_no_row or swallows_rows(row, block.delimiter):
            return None
    columns = selected({name: arrays[at] for name, at in wanted.items()}, rows.selection)
    return ArrowTable(
        rows.path, columns, block.first_lines + first_line, rows.names, "line", commas
    )


def _arrays(block: Block, columns: int, wanted: set[int]) -> dict[int, ArrowArray]:
    names = list(map(str, range(columns)))
    table = csv.read_csv(
        pa.py_buffer(block.content),
        csv.ReadOptions(use_threads=False, block_size=len(block.content) + 1, column_names=names),
        csv.ParseOptions(delimiter=block.delimiter, newlines_in_values=block.has_long_rows),
        csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=list(map(str, wanted)),
        ),
    )
    [batch] = table.to_batches()
    return {at: batch[str(at)] for at in wanted}


def _resembling(texts: ArrowArray, names: Collection[str]) -> list[int]:
    """The rows whose text has the length, first letter and last letter of one of the names."""
    content, bounds = spans(texts)
    lengths = np.minimum(np.diff(bounds), 255)
    may_start, may_end = np.zeros((2, 256, 256), bool)
    for name in map(str.encode, names):
        may_start[min(len(name), 255), _FOLDED[name[0]] == _FOLDED] = True
        may_end[min(len(name), 255), _FOLDED[name[-1]] == _FOLDED] = True
    if not len(content):
        return []
    rows = np.flatnonzero(may_start.take(lengths * 256 + content.take(bounds[:-1], mode="clip")))
    resembling: list[int] = rows[may_end[lengths[rows], content[bounds[rows + 1] - 1]]].tolist()
    return resembling
