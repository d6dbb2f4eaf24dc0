"""Read the wanted columns of every database, each as one snapshot, and nothing else."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from eval_metrics.columns.builder import Builder, Built
from eval_metrics.columns.cells import Cells, Chunk
from eval_metrics.columns.columns import Array, factorize
from eval_metrics.columns.types import Type, parse_texts
from eval_metrics.errors import InputError, counted, listed
from eval_metrics.files.tables.table import KeptColumns, TableRequest
from eval_metrics.loom.observer.files import DatabaseFile
from eval_metrics.loom.observer.opener import open_snapshot
from eval_metrics.loom.observer.scan import Scanner, TableColumns
from eval_metrics.notices import Notice
from eval_metrics.runs.reading import Request

# The columns of each table that a database has.
Layout = dict[str, frozenset[str]]
Wanted = Mapping[str, Mapping[str, Type]]


class Databases(NamedTuple):
    """The rows of all the databases, by table, and the columns that each database has.

    `layouts` are the distinct ones, and `layout_of` gives each database's place among them.
    `runs` has the rows of the runs tables, under the NAME of NAME=PATH or else under None.
    """

    paths: list[Path]
    layouts: list[Layout]
    layout_of: Array
    runs: dict[str | None, Built]
    tables: dict[str, Built]
    notices: list[Notice]


def read_databases(files: Sequence[DatabaseFile], wanted: Wanted, request: Request) -> Databases:
    builders = {table: Builder(types) for table, types in wanted.items() if table != "runs"}
    of_runs: dict[str | None, Builder] = {}
    layouts: list[Layout] = []
    linked, views = [], []
    known_columns: dict[bytes, TableColumns] = {}
    for at, (path, _, is_empty, system, _) in enumerate(files):
        if is_empty:
            layouts.append({})
            request.advance(1)
            continue
        with open_snapshot(path) as snapshot:
            scanner = Scanner(snapshot.connection, known_columns)
            stored = filter(scanner.is_stored.get, wanted)
            layout = {name: scanner.columns(name).names for name in stored}
            _check_runs_table(path, scanner, layout)
            if "runs" in layout and system not in of_runs:
                of_runs[system] = Builder(wanted["runs"], keep_unreadable=True)
            for table, present in layout.items():
                builder = of_runs[system] if table == "runs" else builders[table]
                selection = TableRequest((), keep=wanted[table]).select(sorted(present))
                if request.digests:
                    request.digests.add_table(path, table, selection.sources)
                for chunk in scanner.chunks(table, selection.sources) if selection.sources else ():
                    builder.add(at, _with_dotted_names(chunk, selection))
                request.advance(1 / len(layout))
        layouts.append(layout)
        views += [
            f"{name} in {path.name}" for name in wanted if scanner.is_stored.get(name) is False
        ]
        if snapshot.may_miss_its_wal:
            linked.append(path.name)
    tables = {table: builder.build() for table, builder in builders.items()}
    layout_of, distinct = factorize([tuple(layout.items()) for layout in layouts])
    paths = [file.path for file in files]
    runs = {system: builder.build() for system, builder in of_runs.items()}
    notices = _notices(linked, views)
    return Databases(paths, list(map(dict, distinct)), layout_of, runs, tables, notices)


def completed(built: Built, types: Mapping[str, Type]) -> Built:
    """The rows, with an unrecorded column for each of these that no database had."""
    absent = types.keys() - built.columns.keys()
    added = {name: types[name].unrecorded(len(built.file)) for name in absent}
    return built._replace(columns=built.columns | added)


def _with_dotted_names(chunk: Chunk, selection: KeptColumns) -> Chunk:
    """The chunk, with what each dotted name finds in the JSON of its column."""
    parents = {column for column, _ in selection.dotted.values()}
    texts = {name: parse_texts(chunk[name]).cleared().tolist() for name in parents}
    return chunk | {name: Cells.of(cells) for name, cells in selection.reached(texts).items()}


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
