"""The limits on a table, all set well above real use."""

from pathlib import Path

from eval_metrics.errors import InputError

MAX_CELL_BYTES = 16 << 20
MAX_TABLE_BYTES = 4 << 30
MAX_COLUMNS = 2_000
MAX_LINES_ABOVE_HEADER = 1_000
MAX_PARQUET_ROWS = 100_000_000
MAX_SHEET_CELLS = 30_000_000
# A compressed file may always unpack to the first size, and past it to so many times its own.
ALWAYS_UNPACKED_BYTES, MAX_COMPRESSION = 256 << 20, 200

LINE_TOO_LONG = f"is over the limit of {MAX_CELL_BYTES >> 20} MiB. Shorten its cells."


def most_unpacked_bytes(packed_bytes: int) -> int:
    return min(MAX_TABLE_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_COMPRESSION * packed_bytes))


def check_unpacked(path: Path, unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > (most := most_unpacked_bytes(packed_bytes)):
        raise InputError(
            f"{path}: unpacks to more than {most >> 20:,} MiB, which is the limit for a compressed "
            "file of its size. If it is the right file, save it as plain CSV, or split it."
        )
