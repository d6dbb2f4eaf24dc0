"""Write rows into a new observer database."""

import sqlite3
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

Row = tuple[str, Mapping[str, object]]


def create_tables(connection: sqlite3.Connection) -> None:
    connection.executescript(files(__package__).joinpath("observer.sql").read_text("utf-8"))


def insert(connection: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """Each row is a table's name and the values of some of its columns."""
    with connection:
        for table, values in rows:
            connection.execute(_statement(table, tuple(values)), tuple(values.values()))


@cache
def _statement(table: str, columns: tuple[str, ...]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
