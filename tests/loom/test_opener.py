"""A test for each layer of the opener, and for the states in which real databases are found."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from eval_metrics import InputError, explain
from eval_metrics.loom.observer import opener
from eval_metrics.loom.observer.opener import open_snapshot
from fixtures.rows import decision, run
from tests.helpers import alter, metrics, record, warnings

_IDLE_WRITER = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA journal_mode = WAL")
add = "INSERT INTO runs (run_id, success_oracle_result) VALUES (?, 'fail')"
database.executemany(add, [[number] for number in range(40)])
database.commit()
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def simple(database):
    return database(run("r1"), decision(1, 5))


@pytest.fixture
def live(database):
    """Ten passes in the file, and forty failures that are still in the WAL."""
    path = database(*(run(f"pass-{n}") for n in range(10)))
    script = [sys.executable, "-c", _IDLE_WRITER, path]
    with subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        yield path


@pytest.fixture
def connections(monkeypatch):
    """The URI of each connection, and a list of things to do just before it is made."""
    uris, actions, connect = [], [], sqlite3.connect

    def spy(uri, /, **options):
        while actions:
            actions.pop()()
        uris.append(str(uri))
        return connect(uri, **options)

    monkeypatch.setattr(sqlite3, "connect", spy)
    return uris, actions


@pytest.mark.parametrize("target", ["/etc/passwd", "/dev/null"])
def test_a_link_into_a_system_tree_is_refused(tmp_path, target):
    (tmp_path / "x.db").symlink_to(target)
    with pytest.raises(InputError, match="nothing under /etc"):
        record(tmp_path / "x.db")


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "x.db")
    with pytest.raises(InputError, match="Name a regular file"):
        record(tmp_path / "x.db")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda whole: b"", "is empty"),
        (lambda whole: b"run_id,passed\n" * 20, "not a SQLite database"),
        (lambda whole: whole[:50], "cut short"),
        (lambda whole: whole[:2048], "damaged or cut short"),
        (lambda whole: whole[:-1], "cut short"),
    ],
)
def test_a_file_that_is_no_whole_database_is_exit_2(cli, simple, spoil, cause):
    simple.write_bytes(spoil(simple.read_bytes()))
    assert cli("extract", "--observer-db", simple, "--format", "csv").refused(simple, cause)


def test_a_missing_file_is_exit_2_and_is_not_created(cli, tmp_path):
    path = tmp_path / "absent.db"
    assert cli("extract", "--observer-db", path, "--format", "csv").refused(path, "No such file")
    assert not path.exists()


def test_a_link_put_in_after_resolving_is_not_followed(simple, tmp_path, monkeypatch):
    link = tmp_path / "late.db"
    link.symlink_to(simple)
    monkeypatch.setattr(opener, "real_path_outside_system_trees", str)
    with pytest.raises(InputError, match="replaced by a link"):
        record(link)


def test_a_swap_between_the_probe_and_the_open_is_noticed(simple, database, connections):
    other = database(run("r1", "fail"), name="other.db")
    connections[1].append(lambda: (simple.rename(simple.with_name("aside")), other.rename(simple)))
    with pytest.raises(InputError, match="was replaced"):
        record(simple)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_probed_descriptor_is_handed_over_read_only(simple, connections):
    record(simple)
    [uri] = connections[0]
    assert uri.startswith("file:///proc/self/fd/")
    assert uri.endswith("?mode=ro")


@pytest.mark.parametrize(
    ("pragma", "value"),
    [("PRAGMA query_only", 1), ("PRAGMA trusted_schema", 0), ("PRAGMA cell_size_check", 1)],
)
def test_the_pragmas_are_set(simple, pragma, value):
    with open_snapshot(simple) as snapshot:
        snapshot.connection.set_authorizer(None)
        assert snapshot.connection.execute(pragma).fetchone() == (value,)


def test_a_pragma_that_does_not_hold_is_noticed(simple, monkeypatch):
    monkeypatch.setitem(opener._PRAGMAS, "unknown_to_this_sqlite", 1)
    with pytest.raises(InputError, match="ignores PRAGMA"):
        record(simple)


def test_with_all_else_undone_the_file_is_still_read_only(simple):
    with open_snapshot(simple) as snapshot:
        snapshot.connection.set_authorizer(None)
        snapshot.connection.execute("PRAGMA query_only = 0")
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            snapshot.connection.execute("DELETE FROM runs")


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT key_hash FROM api_keys",
        "SELECT run_id FROM a_view",
        "SELECT hex(run_id) FROM runs",
        "ATTACH ':memory:' AS other",
        "PRAGMA query_only = 0",
        "PRAGMA table_info(api_keys)",
    ],
)
def test_the_authorizer_allows_only_reads_of_the_listed_tables(simple, statement):
    alter(simple, "CREATE TABLE api_keys (key_hash); CREATE VIEW a_view AS SELECT * FROM runs")
    with (
        open_snapshot(simple) as snapshot,
        pytest.raises(sqlite3.DatabaseError, match=r"prohibited|not authorized"),
    ):
        snapshot.connection.execute(statement)


def test_runs_as_a_view_is_exit_2(cli, simple):
    alter(simple, "ALTER TABLE runs RENAME TO kept; CREATE VIEW runs AS SELECT * FROM kept")
    assert cli("extract", "--observer-db", simple, "--format", "csv").refused(simple, "view")


def test_telemetry_as_a_view_counts_as_absent(simple):
    alter(
        simple,
        "ALTER TABLE route_reasons RENAME TO t; CREATE VIEW route_reasons AS SELECT * FROM t",
    )
    assert record(simple).notes["RoutingLatencyP50P95"] == "upstream data missing"
    assert "route_reasons" in warnings(simple)["database.view_ignored"]


def test_rows_still_in_the_wal_count(cli, live):
    output = cli("extract", "--observer-db", live, "--format", "csv").out
    assert output.splitlines()[1].startswith("full,50,0.2,")


def test_a_second_hard_link_gets_a_warning_and_the_one_with_the_wal_is_read(live):
    os.link(live, live.with_name("another.db"))
    assert "database.hard_link" in warnings(live.with_name("another.db"))
    assert record([live.with_name("another.db"), live]).row_count == 50


_ADD_A_RUN = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=0)
database.execute("INSERT INTO runs (run_id, success_oracle_result) VALUES (random(), 'pass')")
database.commit()
database.close()
"""


def add_a_run(path):
    return subprocess.run([sys.executable, "-c", _ADD_A_RUN, path], capture_output=True, text=True)


@pytest.mark.parametrize("has_proc", [opener._HAS_PROC, False])
def test_another_connection_in_this_process_keeps_its_lock(simple, monkeypatch, has_proc):
    monkeypatch.setattr(opener, "_HAS_PROC", has_proc)
    with closing(sqlite3.connect(simple, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM runs").fetchall()
        record(simple)
        assert "database is locked" in add_a_run(simple).stderr


def test_beside_an_idle_connection_a_later_read_is_not_stale(simple):
    alter(simple, "PRAGMA journal_mode = WAL")
    with closing(sqlite3.connect(f"{simple.as_uri()}?mode=ro", uri=True)) as reader:
        reader.execute("SELECT * FROM runs").fetchall()
        for runs in (1, 2, 3):
            assert record(simple).row_count == runs
            assert add_a_run(simple).returncode == 0


def test_a_sqlite_that_has_no_trusted_schema_can_read(simple, monkeypatch):
    class Before331(sqlite3.Connection):
        def execute(self, statement, *parameters):
            unknown = statement.replace("trusted_schema", "unknown").replace("xinfo", "unknown")
            if "table_unknown" in unknown:
                unknown = "SELECT 1 WHERE 0"
            return super().execute(unknown, *parameters)

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Before331))
    assert record(simple).row_count == 1


_WRITER = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=30)
database.execute("PRAGMA journal_mode = " + sys.argv[2])
database.execute("PRAGMA synchronous = OFF")
add = "INSERT INTO runs (run_id, success_oracle_result) VALUES (?, 'pass')"
print(flush=True)
for number in range(int(sys.argv[3])):
    database.execute(add, [number])
    database.execute("INSERT INTO resume_task_attempts VALUES ('', ?, '', 'replayed')", [number])
    database.commit()
"""


@pytest.mark.parametrize("mode", ["WAL", "DELETE"])
def test_beside_a_live_writer_we_see_one_snapshot_and_it_does_not_fail(database, mode):
    path = database()
    script = [sys.executable, "-c", _WRITER, path, mode, "1500"]
    with subprocess.Popen(script, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        finished = False
        while not finished:
            finished = writer.poll() is not None
            seen = explain("RecoverySuccessRate", observer_db=path)
            [account] = seen.metrics
            assert (account.terms.get("denominator", 0), account.unowned) == (seen.row_count, 0)
    assert (writer.returncode, seen.row_count) == (0, 1500)


def test_a_writer_that_keeps_its_lock_is_named(simple, monkeypatch):
    monkeypatch.setattr(opener, "LOCK_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(simple)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(InputError, match="holds it locked"):
            record(simple)


_CRASH = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.executescript(f"PRAGMA journal_mode = {sys.argv[2]}; PRAGMA cache_size = 1")
add = "INSERT INTO runs (run_id, success_oracle_result) VALUES (?, 'fail')"
database.execute(add, ["committed"])
database.commit()
database.executemany(add, [["x" * 900 + str(number)] for number in range(300)])
os._exit(0)
"""


def test_after_a_crash_in_wal_mode_the_committed_rows_count(simple):
    subprocess.run([sys.executable, "-c", _CRASH, simple, "WAL"], check=True)
    before = simple.read_bytes()
    assert metrics(simple)["TaskSuccessRate"] == 1 / 2
    assert simple.read_bytes() == before


def test_after_a_crash_in_rollback_mode_we_refuse_and_change_nothing(simple):
    subprocess.run([sys.executable, "-c", _CRASH, simple, "DELETE"], check=True)
    before = simple.read_bytes()
    with pytest.raises(InputError, match="-journal"):
        record(simple)
    assert simple.read_bytes() == before


@pytest.fixture
def as_a_reader():
    """Copy files to a folder, and read them there as a user who may not write to it."""

    def read(path, *suffixes, mode=0o444):
        with tempfile.TemporaryDirectory() as folder:
            for suffix in ("", *suffixes):
                os.chmod(shutil.copy(f"{path}{suffix}", folder), mode)
            os.chmod(folder, 0o555)
            was = os.geteuid()
            os.seteuid(was or 65_534)
            try:
                return record(Path(folder, path.name))
            finally:
                os.seteuid(was)
                os.chmod(folder, 0o755)

    return read


def test_a_settled_wal_database_in_a_read_only_folder_is_read(simple, as_a_reader):
    record(alter(simple, "PRAGMA journal_mode = WAL"))
    assert as_a_reader(simple).row_count == 1


def test_a_file_that_we_may_not_read_says_so(simple, as_a_reader):
    record(simple)
    with pytest.raises(InputError, match="Permission denied"):
        as_a_reader(simple, mode=0)


def test_a_wal_in_a_read_only_folder_is_read_whole_or_refused(live, as_a_reader):
    record(live)
    assert as_a_reader(live, "-wal", "-shm").row_count == 50
    with pytest.raises(InputError, match="-wal"):
        as_a_reader(live, "-wal")


@pytest.mark.parametrize("has_proc", [opener._HAS_PROC, False])
@pytest.mark.parametrize("name", ["a b.db", "a#b.db", "a?mode=rwc.db", "a%23.db", "难点.db"])
def test_odd_names_are_read_and_nothing_is_created(database, monkeypatch, name, has_proc):
    monkeypatch.setattr(opener, "_HAS_PROC", has_proc)
    path = database(run("r1"), name=name)
    before = path.read_bytes()
    assert record(path).row_count == 1
    assert (os.listdir(path.parent), path.read_bytes()) == ([name], before)


def test_any_zeroed_page_gives_the_same_numbers_or_a_refusal(database):
    path = database(
        *(run(f"r{n}", start=n * 20, end=n * 20 + 5) for n in range(40)), decision(1, 5)
    )
    whole, right, refusals = path.read_bytes(), record(path), 0
    for page in range(1, len(whole) // 1024):
        path.write_bytes(whole[: page * 1024] + bytes(1024) + whole[(page + 1) * 1024 :])
        try:
            assert record(path) == right
        except InputError:
            refusals += 1
    assert refusals > 10


def test_a_cell_over_the_limit_is_refused(simple):
    alter(simple, "UPDATE runs SET failure_category = hex(zeroblob(9000000))")
    with pytest.raises(InputError, match="16 MiB"):
        record(simple)


def test_no_thread_is_left_behind(database, monkeypatch):
    monkeypatch.setattr("eval_metrics.columns.builder.CHUNK_ROWS", 2)
    monkeypatch.setattr("eval_metrics.columns.builder.LARGE_TABLE_ROWS", 0)
    before = threading.active_count()
    assert record(database(*(run(f"r{n}") for n in range(9)))).row_count == 9
    assert threading.active_count() == before


def test_what_is_no_regular_file_is_not_even_opened(tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "x.db")
    monkeypatch.setattr(sqlite3, "connect", lambda *_, **__: pytest.fail("it was opened"))
    with pytest.raises(InputError, match="regular file"):
        record(tmp_path / "x.db")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_pipe_put_in_just_before_the_probe_is_refused(simple, monkeypatch):
    real_open = os.open

    def swap_and_open(path, flags):
        os.unlink(path)
        os.mkfifo(path)
        return real_open(path, flags)

    monkeypatch.setattr(os, "open", swap_and_open)
    with pytest.raises(InputError, match="regular file"):
        record(simple)


def test_a_change_during_a_read_without_locks_is_noticed(simple, monkeypatch):
    connect = opener._connect
    monkeypatch.setattr(opener, "_connect", lambda *at: connect(*at)._replace(has_locks=False))
    with pytest.raises(InputError, match="changed while it was read"), open_snapshot(simple):
        os.utime(simple, (0, 0))
