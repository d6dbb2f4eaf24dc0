"""Read the wanted columns of every database, each as one snapshot, and nothing else."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from eval_metrics.columns.builder import Builder, Built
from eval_metrics.columns.columns import Array, factorize
from eval_metrics.columns.types import Type
from eval_metrics.errors import InputError, counted, listed
from eval_metrics.loom.observer.opener import open_snapshot
from eval_metrics.loom.observer.scan import ColumnTypes, Scanner
from eval_metrics.notices import Notice
from eval_metrics.runs.digests import Digests

# The columns of each table that a database has.
Layout = dict[str, frozenset[str]]
Wanted = Mapping[str, Mapping[str, Type]]


class Databases(NamedTuple):
    """`layouts` are the distinct ones, and `layout_of` gives each database's place among them."""

    paths: list[Path]
    layouts: list[Layout]
    layout_of: Array
    tables: dict[str, Built]
    notices: list[Notice]


def read_databases(
    paths: list[Path], wanted: Wanted, digests: Digests | None, advance: Callable[[float], None]
) -> Databases:
    builders = {
        table: Builder(types, keep_unreadable=table == "runs") for table, types in wanted.items()
    }
    layouts, linked, views = [], [], []
    known_columns: dict[bytes, ColumnTypes] = {}
    for file, path in enumerate(paths):
        with open_snapshot(path) as snapshot:
            scanner = Scanner(snapshot.connection, known_columns)
            stored = filter(scanner.is_stored.get, wanted)
            layout = {name: frozenset(scanner.columns(name)) for name in stored}
            _check_runs_table(path, scanner, layout)
            for table, present in layout.items():
                columns = [name for name in wanted[table] if name in present]
                if digests:
                    digests.add_table(path, table, {})
                for chunk in scanner.chunks(table, columns) if columns else ():
                    builders[table].add(file, chunk)
                    if digests:
                        digests.add_table(path, table, chunk)
                advance(1 / len(layout))
        layouts.append(tuple(layout.items()))
        views += [
            f"{name} in {path.name}" for name in wanted if scanner.is_stored.get(name) is False
        ]
        if snapshot.may_miss_its_wal:
            linked.append(path.name)
    tables = {table: builder.build() for table, builder in builders.items()}
    layout_of, distinct = factorize(layouts)
    return Databases(paths, list(map(dict, distinct)), layout_of, tables, _notices(linked, views))


def _check_runs_table(path: Path, scanner: Scanner, layout: Layout) -> None:
    if scanner.is_stored.get("runs") is False:
        raise InputError(
            f"{path}: its runs is a view or a virtual table, and those are never run. "
            "Store the rows in a real table, or export them and use --runs."
        )
    if "runs" in layout and "run_id" not in layout["runs"]:
        raise InputError(f"{path}: its runs table has no run_id. Name an observer's database.")


def _notices(linked: list[str], views: list[str]) -> list[Notice]:
    notices = []
    if linked:
        message = (
            f"{counted(len(linked), 'database')} in WAL mode with several hard links "
            f"({listed(linked)}): rows in a WAL beside another name are missed. "
            "Name the path that the writer used."
        )
        notices.append(Notice("database.hard_link", message))
    if views:
        message = f"Views and virtual tables are never run, so count as absent: {listed(views)}."
        notices.append(Notice("database.view_ignored", message))
    return notices
