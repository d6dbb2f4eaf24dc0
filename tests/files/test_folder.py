import errno
import os
import subprocess
import sys

import pytest

from eval_metrics.errors import InputError, WriteError
from eval_metrics.files import folder as folder_module
from eval_metrics.files.folder import OutputFolder

OLD = {"list": b"old", "tables/gone.csv": b"old"}
NEW = {"list": b"new", "figures/deep/a.csv": b"new"}


def write(path, files, **options):
    with OutputFolder(path, our_files=lambda _: set(OLD), **options) as folder:
        folder.write(files)


def tree(path):
    return {str(p.relative_to(path)): p.read_bytes() for p in path.rglob("*") if p.is_file()}


@pytest.fixture
def out(tmp_path):
    write(tmp_path / "out", OLD)
    return tmp_path / "out"


def test_a_new_folder_is_private(out):
    assert tree(out) == OLD
    assert [p.stat().st_mode & 0o777 for p in (out, out / "list")] == [0o700, 0o600]


def test_an_empty_folder_is_filled(tmp_path):
    (tmp_path / "out").mkdir()
    write(tmp_path / "out", NEW)
    assert tree(tmp_path / "out") == NEW


def test_overwrite_leaves_nothing_of_the_earlier_folder(out):
    write(out, NEW, overwrite=True)
    assert tree(out) == NEW
    assert os.listdir(out.parent) == ["out"]


def test_an_existing_folder_is_refused_before_the_work(out):
    with pytest.raises(InputError, match="add --overwrite"):
        OutputFolder(out, our_files=lambda _: OLD).__enter__()


@pytest.mark.parametrize(
    ("add", "named"),
    [
        (lambda out: (out / "tables/notes.txt").write_text("mine"), "tables/notes.txt"),
        (lambda out: (out / ".git").mkdir(), ".git/"),
        (lambda out: (out / "link").symlink_to(out.parent), "link"),
        (lambda out: ((out / "list").unlink(), (out / "list").symlink_to("elsewhere")), "list"),
    ],
)
def test_overwrite_refuses_a_folder_with_anything_else_in_it(out, add, named):
    add(out)
    before = tree(out)
    with pytest.raises(InputError, match=rf"did not write \({named}\)"):
        write(out, NEW, overwrite=True)
    assert tree(out) == before


def test_a_file_that_arrives_during_the_work_is_kept(out):
    with OutputFolder(out, overwrite=True, our_files=lambda _: OLD) as folder:
        (out / "notes.txt").write_bytes(b"mine")
        with pytest.raises(InputError, match=r"notes\.txt"):
            folder.write(NEW)
    assert tree(out) == OLD | {"notes.txt": b"mine"}
    assert os.listdir(out.parent) == ["out"]


def test_overwrite_never_removes_an_input(out):
    (link := out.parent / "runs.csv").symlink_to(out / "tables/gone.csv")
    with pytest.raises(InputError, match="holds the input"):
        write(out, NEW, overwrite=True, inputs=[link])


def test_links_files_and_the_current_folder_are_never_replaced(out, monkeypatch):
    (out.parent / "link").symlink_to(out)
    monkeypatch.chdir(out)
    for path, what in (out.parent / "link", "link"), (out / "list", "not a"), (out, "current"):
        with pytest.raises(InputError, match=what):
            write(path, NEW, overwrite=True)
    assert tree(out) == OLD


def test_the_second_of_two_writers_is_refused(tmp_path):
    with OutputFolder(tmp_path / "out") as slower:
        write(tmp_path / "out", OLD)
        with pytest.raises(InputError, match="already exists"):
            slower.write(NEW)
    assert tree(tmp_path) == {f"out/{name}": content for name, content in OLD.items()}


def test_a_swapped_parent_does_not_redirect_the_write(tmp_path):
    for name in "parent", "other":
        (tmp_path / name).mkdir()
    with OutputFolder(tmp_path / "parent/out") as folder:
        (tmp_path / "parent").rename(tmp_path / "moved")
        (tmp_path / "parent").symlink_to(tmp_path / "other")
        folder.write(NEW)
    assert (tree(tmp_path / "moved/out"), os.listdir(tmp_path / "other")) == (NEW, [])


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), WriteError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
@pytest.mark.parametrize(
    ("owner", "step"), [(folder_module, "create_in"), (OutputFolder, "_rename")]
)
def test_a_failure_leaves_the_earlier_folder_whole(out, monkeypatch, owner, step, failure, raised):
    real, calls = getattr(owner, step), []

    def fail_the_second_time(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise failure
        real(*arguments)

    monkeypatch.setattr(owner, step, fail_the_second_time)
    with pytest.raises(raised):
        write(out, NEW, overwrite=True)
    assert tree(out) == OLD
    assert os.listdir(out.parent) == ["out"]


def test_a_kill_during_the_write_leaves_the_earlier_folder_whole(out):
    script = f"""
import os
from eval_metrics.files.folder import OutputFolder
os.fsync = lambda _: os._exit(9)
with OutputFolder({str(out)!r}, overwrite=True, our_files=lambda _: {OLD}) as folder:
    folder.write({NEW})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert tree(out) == OLD
