"""JSON Lines: an object on each line."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from eval_metrics.errors import InputError
from eval_metrics.files.documents import LENIENT
from eval_metrics.files.tables.limits import LINE_TOO_LONG, MAX_CELL_BYTES
from eval_metrics.files.tables.records import Records
from eval_metrics.files.tables.summaries import is_printed_summary
from eval_metrics.files.tables.table import TableRequest, TextTable

if TYPE_CHECKING:
    from eval_metrics.files.tables.arrow import ArrowTable

# The first block is read by Python's own parser, so that a small file loads no library.
BLOCK_BYTES = 512 << 10


def pieces(path: Path, file: BinaryIO, request: TableRequest) -> Iterator["TextTable | ArrowTable"]:
    records = Records(path, request, "line")
    line = 1
    while block := file.read(BLOCK_BYTES):
        lines = io.BytesIO(block).readlines()
        if not block.endswith(b"\n"):
            lines[-1] += file.readline(MAX_CELL_BYTES)
        if len(lines[-1]) > MAX_CELL_BYTES:
            raise InputError(f"{path}, line {line + len(lines) - 1}: {LINE_TOO_LONG}")
        if not (block.isascii() and lines[-1].isascii()):
            b"".join(lines).decode()  # the quick decoder does not check what it skips
        if (table := records.decoded(line, lines)) is None:
            lines = b"".join(lines).splitlines()
            table = records.table(_objects(lines, line, records, request))
        yield table
        line += len(lines)
    if line == 1:
        yield records.table([])


def _objects(
    lines: list[bytes], first_line: int, records: Records, request: TableRequest
) -> Iterator[tuple[int, Any]]:
    for number, content in enumerate(lines, first_line):
        if not (line := content.decode().removeprefix("\ufeff").strip()):
            continue
        try:
            yield number, LENIENT.decode(line)
        except RecursionError:
            records.bad_row(number, "is nested too deeply. Flatten it.")
        except ValueError as error:
            if request.on_summary and is_printed_summary(line):
                request.on_summary(number, True)
                continue
            cause = getattr(error, "msg", error)
            records.bad_row(number, f"is not valid JSON ({cause}). Write one object on each line.")
