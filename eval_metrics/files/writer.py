"""The one writer: exclusive, all or nothing, and pinned to the folder that was checked."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from eval_metrics.errors import InputError, WriteError
from eval_metrics.files.paths import StrPath, real_path_outside_system_trees

_LINKS_UNSUPPORTED = (errno.EPERM, errno.EOPNOTSUPP, errno.ENOTSUP, errno.ENOSYS, errno.EMLINK)
_CAN_PIN = {os.open, os.stat, os.link, os.rename, os.unlink} <= os.supports_dir_fd


@contextmanager
def writing(path: StrPath) -> Iterator[None]:
    """Turn the operating system's refusal to write a path into a message that names it."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            raise InputError(f"{path}: is too long a name. Choose a shorter one.") from error
        raise WriteError(
            f"{path}: could not be written ({error.strerror}). "
            "Check the free space and the folder's permissions."
        ) from error


def pin_parent(path: Path) -> int:
    """A descriptor on the path's folder. Work relative to it cannot be redirected by a swap."""
    if not _CAN_PIN:
        raise WriteError(
            f"{path}: this platform cannot pin a folder (no dir_fd), so files cannot be written "
            "safely. Redirect standard output instead, or use Linux, macOS or WSL."
        )
    if path.name in ("", ".."):
        raise InputError(f"{path}: has no name of its own. Name something inside a folder.")
    parent = real_path_outside_system_trees(path.parent)
    with writing(path):
        try:
            return os.open(parent, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise InputError(f"{path}: there is no folder {path.parent}. Create it.") from error


def make_folder(path: StrPath) -> Path:
    real = real_path_outside_system_trees(path)
    with writing(path):
        try:
            os.makedirs(real, exist_ok=True)
        except (FileExistsError, NotADirectoryError) as error:
            raise InputError(f"{path}: is not a folder. Choose another name.") from error
    return Path(path)


def status_in(folder: int, name: str) -> os.stat_result | None:
    try:
        return os.stat(name, dir_fd=folder, follow_symlinks=False)
    except FileNotFoundError:
        return None


def temporary_name() -> str:
    return f".eval-metrics-{os.urandom(8).hex()}.tmp"


def create_in(folder: int, name: str, content: bytes) -> None:
    """Create a file that must not exist yet, and remove it again if it cannot be filled."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW
    descriptor = os.open(name, flags, 0o600, dir_fd=folder)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
    except BaseException:
        os.unlink(name, dir_fd=folder)
        raise


def encoded(content: str | bytes) -> bytes:
    # A lone surrogate can come in through a JSON escape or a file's name.
    return content if isinstance(content, bytes) else content.encode(errors="backslashreplace")


class OutputFile:
    """A file to be written. Entering checks the name, so that a refusal comes before the work."""

    def __init__(
        self, path: StrPath, *, overwrite: bool = False, inputs: Iterable[StrPath] = ()
    ) -> None:
        self._path = Path(path)
        self._overwrite = overwrite
        self._inputs = list(inputs)

    def __enter__(self) -> Self:
        self._folder = pin_parent(self._path)
        try:
            with writing(self._path):
                self._check_name()
        except BaseException:
            os.close(self._folder)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._folder)

    def write(self, content: str | bytes) -> None:
        data, temporary = encoded(content), temporary_name()
        with writing(self._path):
            try:
                create_in(self._folder, temporary, data)
                self._publish(temporary, data)
            except FileExistsError as error:
                raise self._exists() from error
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(temporary, dir_fd=self._folder)

    def _publish(self, temporary: str, data: bytes) -> None:
        folder, name = self._folder, self._path.name
        if self._overwrite:
            self._check_name()
            os.rename(temporary, name, src_dir_fd=folder, dst_dir_fd=folder)
            return
        try:
            os.link(temporary, name, src_dir_fd=folder, dst_dir_fd=folder)
        except OSError as error:
            if error.errno not in _LINKS_UNSUPPORTED:
                raise
            create_in(folder, name, data)

    def _check_name(self) -> None:
        existing = status_in(self._folder, self._path.name)
        if existing is None:
            return
        if not stat.S_ISREG(existing.st_mode):
            what = "a symbolic link" if stat.S_ISLNK(existing.st_mode) else "not a regular file"
            raise InputError(
                f"{self._path}: is {what}, and is never replaced. Choose another name."
            )
        for source in self._inputs:
            if os.path.exists(source) and os.path.samestat(existing, os.stat(source)):
                raise InputError(f"{self._path}: is one of the inputs. Choose another name.")
        if not self._overwrite:
            raise self._exists()

    def _exists(self) -> InputError:
        return InputError(f"{self._path}: already exists. Choose another name, or add --overwrite.")
