"""A test for each layer of the writer, and for the faults that can strike it."""

import errno
import os
import resource
import signal
import stat
import subprocess
import sys

import pytest

from eval_metrics import InputError, WriteError
from eval_metrics.files import writer
from eval_metrics.files.writer import OutputFile


def write(path, text="new", **options):
    with OutputFile(path, **options) as output:
        output.write(text)


def fail_with(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


def test_a_new_file_is_private_and_alone(tmp_path):
    write(tmp_path / "out")
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o600
    assert os.listdir(tmp_path) == ["out"]


def test_a_parent_that_resolves_into_a_system_tree_is_refused(tmp_path):
    (tmp_path / "link").symlink_to("/proc")
    with pytest.raises(InputError, match="nothing under"), OutputFile(tmp_path / "link/out"):
        pass


def test_a_missing_parent_is_refused(tmp_path):
    with pytest.raises(InputError, match="Create it"):
        write(tmp_path / "absent/out")


def test_a_parent_that_became_a_link_after_resolving_is_refused(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(tmp_path)
    monkeypatch.setattr(writer, "real_path_outside_system_trees", str)
    with pytest.raises((InputError, WriteError)):
        write(tmp_path / "link/out")
    assert os.listdir(tmp_path) == ["link"]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_swapped_parent_cannot_redirect_the_write(tmp_path, overwrite):
    checked, moved, elsewhere = (tmp_path / name for name in ("checked", "moved", "elsewhere"))
    checked.mkdir()
    elsewhere.mkdir()
    with OutputFile(checked / "out", overwrite=overwrite) as output:
        checked.rename(moved)
        checked.symlink_to(elsewhere)
        output.write("new")
    assert (os.listdir(moved), os.listdir(elsewhere)) == (["out"], [])


def test_an_existing_name_is_refused_before_the_work(file):
    with pytest.raises(InputError, match="--overwrite"), OutputFile(file("out", "old")):
        pytest.fail("the work began")


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_a_link_is_never_followed_or_replaced(tmp_path, overwrite, when):
    out, target = tmp_path / "out", tmp_path / "target"

    def attempt():
        if when == "before":
            out.symlink_to(target)
        with OutputFile(out, overwrite=overwrite) as output:
            out.symlink_to(target)
            output.write("new")

    with pytest.raises(InputError):
        attempt()
    assert (os.listdir(tmp_path), out.is_symlink()) == (["out"], True)


@pytest.mark.parametrize("has_links", [True, False])
def test_of_two_that_race_for_a_name_the_second_loses(tmp_path, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(os, "link", fail_with(errno.EPERM))
    with OutputFile(tmp_path / "out") as slower:
        write(tmp_path / "out", "first")
        with pytest.raises(InputError, match="already exists"):
            slower.write("second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


def test_overwrite_replaces_a_file_but_no_input(file, tmp_path):
    source = file("input", "evidence")
    os.link(source, tmp_path / "alias")
    write(file("out", "old"), overwrite=True, inputs=[source])
    with pytest.raises(InputError, match="one of the inputs"):
        write(tmp_path / "alias", overwrite=True, inputs=[source])
    assert ((tmp_path / "out").read_text(), source.read_text()) == ("new", "evidence")


def test_a_failure_keeps_the_earlier_file_whole(file, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", fail_with(errno.ENOSPC))
    with pytest.raises(WriteError, match="No space left"):
        write(file("out", "old"), overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_ctrl_c_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.default_int_handler(signal.SIGINT, None))
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "out")
    assert not os.listdir(tmp_path)


def test_a_write_that_fails_midway_is_exit_3_and_leaves_no_file(command, root, tmp_path):
    arguments = ["extract", "--observer-db", root / "fixtures/fixture_1.db", "--format", "csv"]
    done = subprocess.run(
        [*command, *arguments, "--out", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
    )
    assert (done.returncode, os.listdir(tmp_path)) == (3, [])


def test_a_kill_leaves_nothing_under_the_final_name(tmp_path):
    script = """
import os, sys
from eval_metrics.files.writer import OutputFile
os.fsync = lambda _: os.kill(os.getpid(), 9)
with OutputFile(sys.argv[1]) as output:
    output.write("new")
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "out"]).returncode == -9
    assert not (tmp_path / "out").exists()


def test_a_platform_without_dir_fd_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_CAN_PIN", False)
    with pytest.raises(WriteError, match="Redirect standard output"):
        write(tmp_path / "out")


def test_without_links_a_failure_removes_the_final_name(tmp_path, monkeypatch):
    def refuse_link_and_fill_the_disk(*_, **__):
        monkeypatch.setattr(os, "fsync", fail_with(errno.ENOSPC))
        fail_with(errno.EPERM)()

    monkeypatch.setattr(os, "link", refuse_link_and_fill_the_disk)
    with pytest.raises(WriteError):
        write(tmp_path / "out")
    assert not os.listdir(tmp_path)


def test_a_file_is_created_exclusively_and_without_following_links(tmp_path, monkeypatch):
    real_open, flags = os.open, []
    monkeypatch.setattr(os, "open", lambda *a, **k: flags.append(a[1]) or real_open(*a, **k))
    write(tmp_path / "out")
    wanted = os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW
    assert flags[-1] & wanted == wanted


def test_a_name_that_is_too_long_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="shorter"):
        write(tmp_path / ("x" * 300))
