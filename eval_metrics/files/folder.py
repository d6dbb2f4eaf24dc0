"""A folder that appears whole or not at all, and replaces only files of our own."""

import errno
import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import Self

from eval_metrics.errors import InputError, listed
from eval_metrics.files.paths import StrPath, real_path_outside_system_trees, reraise
from eval_metrics.files.writer import create_in, pin_parent, status_in, temporary_name, writing


class OutputFolder:
    """A folder to be written. Entering checks the name, so that a refusal comes before the work.

    The name must be free, or an empty folder. With `overwrite`, it may also be a folder whose
    every file is among those that `our_files` lists for it.
    """

    def __init__(
        self,
        path: StrPath,
        *,
        overwrite: bool = False,
        our_files: Callable[[Path], Collection[str]] | None = None,
        inputs: Iterable[StrPath] = (),
    ) -> None:
        self._path = Path(path)
        self._overwrite = overwrite
        self._our_files = our_files
        self._inputs = list(inputs)

    def __enter__(self) -> Self:
        real_path_outside_system_trees(self._path)
        with ExitStack() as on_refusal:
            self._parent = pin_parent(self._path)
            on_refusal.callback(os.close, self._parent)
            with writing(self._path):
                self.replaces_files = bool(self._replaceable_files())
            on_refusal.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._parent)

    def write(self, files: Mapping[str, bytes]) -> None:
        """`files` gives each file's content, by its path inside the folder."""
        new = temporary_name()
        with writing(self._path):
            try:
                self._fill(new, files)
                if earlier := self._replaceable_files():
                    self._replace(new, earlier)
                else:
                    self._publish(new)
            finally:
                shutil.rmtree(new, ignore_errors=True, dir_fd=self._parent)

    def _fill(self, new: str, files: Mapping[str, bytes]) -> None:
        for folder in [new, *(f"{new}/{name}" for name in _folders_of(files))]:
            os.mkdir(folder, 0o700, dir_fd=self._parent)
        for name, content in files.items():
            create_in(self._parent, f"{new}/{name}", content)
        for *_, pin in os.fwalk(new, dir_fd=self._parent):
            with suppress(OSError):  # some file systems cannot sync a folder
                os.fsync(pin)

    def _publish(self, new: str) -> None:
        try:
            self._rename(new, self._path.name)
        except OSError as error:
            # A rename takes the place of an empty folder, and of nothing else.
            if error.errno in (errno.EEXIST, errno.ENOTEMPTY, errno.ENOTDIR):
                raise self._exists() from error
            raise

    def _replace(self, new: str, earlier: Collection[str]) -> None:
        old = temporary_name()
        try:
            self._rename(self._path.name, old)
            self._refuse_others(self._entries(old), earlier)
            self._publish(new)
        except BaseException:
            with suppress(OSError):
                self._rename(old, self._path.name)
            raise
        # By name and not as a tree, so that a file which arrives even now is kept.
        with suppress(OSError):
            for name in earlier:
                os.unlink(f"{old}/{name}", dir_fd=self._parent)
            for folder, *_ in os.fwalk(old, topdown=False, dir_fd=self._parent):
                os.rmdir(folder, dir_fd=self._parent)

    def _replaceable_files(self) -> list[str]:
        existing = status_in(self._parent, self._path.name)
        if existing is None:
            return []
        if not stat.S_ISDIR(existing.st_mode):
            what = "a symbolic link" if stat.S_ISLNK(existing.st_mode) else "not a folder"
            raise InputError(
                f"{self._path}: is {what}, and is never replaced. Choose another name."
            )
        if os.path.samestat(existing, os.stat(".")):
            raise InputError(f"{self._path}: is the current folder. Name a new one inside it.")
        if not (entries := self._entries(self._path.name)):
            return []
        if not self._overwrite or self._our_files is None:
            raise self._exists()
        real = self._path.resolve()
        for source in map(Path, self._inputs):
            if source.exists() and source.resolve().is_relative_to(real):
                raise InputError(f"{self._path}: holds the input {source}. Choose another name.")
        self._refuse_others(entries, self._our_files(self._path))
        return [name for name, is_file in entries.items() if is_file]

    def _entries(self, folder: str) -> dict[str, bool]:
        """Every path below a folder, and whether it is a regular file. Folders end in a slash."""
        entries = {}
        for parent, folders, files, pin in os.fwalk(folder, onerror=reraise, dir_fd=self._parent):
            for name in folders + files:
                mode = os.stat(name, dir_fd=pin, follow_symlinks=False).st_mode
                path = PurePosixPath(parent, name).relative_to(folder)
                entries[f"{path}/" if stat.S_ISDIR(mode) else str(path)] = stat.S_ISREG(mode)
        return entries

    def _refuse_others(self, entries: Mapping[str, bool], ours: Collection[str]) -> None:
        folders = {f"{name}/" for name in _folders_of(ours)}
        others = [
            name for name, is_file in entries.items() if name not in (ours if is_file else folders)
        ]
        if others:
            raise InputError(
                f"{self._path}: holds what eval-metrics did not write ({listed(sorted(others))}), "
                "so it is not replaced. Move that out, or choose another name."
            )

    def _rename(self, source: str, target: str) -> None:
        os.rename(source, target, src_dir_fd=self._parent, dst_dir_fd=self._parent)

    def _exists(self) -> InputError:
        can_overwrite = self._our_files is not None and not self._overwrite
        remedy = "Choose another name" + (", or add --overwrite" if can_overwrite else "")
        return InputError(f"{self._path}: already exists. {remedy}.")


def _folders_of(files: Iterable[str]) -> list[str]:
    """Each folder on the way to these files, before those inside it."""
    return sorted({str(folder) for name in files for folder in PurePosixPath(name).parents[:-1]})
