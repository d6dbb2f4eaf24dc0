"""The two kinds of file in which Inspect AI keeps a log, read without their transcripts."""

import re
import sys
import zlib
from lzma import LZMAError
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from eval_metrics.errors import InputError
from eval_metrics.files.paths import reading, require_regular_file
from eval_metrics.runs.readers.log import UnusableLogError, labels_in
from eval_metrics.runs.readers.outline import decode_as, read_as, require_size

MAX_UNPACKED_BYTES = 1 << 30
MAX_MEMBERS = 1_000_000
# Real summaries pack to a tenth or a hundredth. A small file may be packed any number of times.
MAX_EXPANSION, _SMALL_BYTES = 500, 32 << 20

T = TypeVar("T")
_JOURNAL = re.compile(r"_journal/summaries/([0-9]{1,9})\.json")


class _Score(Struct, gc=False):
    value: Any = None


class _Usage(Struct, gc=False):
    input_tokens: int = 0
    output_tokens: int = 0
    input_tokens_cache_read: int | None = None
    input_tokens_cache_write: int | None = None
    total_cost: float | None = None


class _Failure(Struct, gc=False):
    """An error, whose message may quote a transcript and is not kept."""


class InspectSample(Struct, gc=False):
    """One epoch of one sample."""

    id: int | str
    epoch: int = 1
    uuid: str | None = None
    metadata: dict[str, Any] | None = None
    scores: dict[str, _Score] | None = None
    model_usage: dict[str, _Usage] | None = None
    total_time: float | None = None
    error: str | _Failure | None = None

    def __post_init__(self) -> None:
        # At once, since metadata may hold whole patches or conversations.
        self.metadata = labels_in(self.metadata)


class _Figure(Struct):
    value: float | None = None


class _Figures(Struct):
    """What Inspect worked out for one score, under one way of reducing the epochs."""

    name: str
    scorer: str | None = None
    reducer: str | None = None
    metrics: dict[str, _Figure] = {}


class _Results(Struct):
    total_samples: int | None = None
    scores: list[_Figures] = []


class _Config(Struct):
    epochs_reducer: list[str] | None = None


class _Revision(Struct):
    commit: str | None = None


class _Evaluation(Struct):
    task: str
    model: str
    task_id: str = ""
    created: str = ""
    task_version: int | str | None = None
    task_args: Any = None
    model_args: Any = None
    model_generate_config: Any = None
    model_roles: Any = None
    solver: str | None = None
    config: _Config | None = None
    revision: _Revision | None = None
    metadata: dict[str, Any] | None = None


class InspectLog(Struct):
    """A log's header, with the summaries of its samples."""

    eval: _Evaluation
    status: str = "started"
    plan: Any = None
    results: _Results | None = None
    invalidated: bool = False
    samples: list[InspectSample] | None = None


def read_log(path: Path) -> InspectLog:
    if path.suffix.lower() == ".json":
        return read_as(path, InspectLog, "Inspect")
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    damage = (zipfile.BadZipFile, ZstdError, zlib.error, LZMAError, EOFError, ValueError, OSError)
    with reading(path):
        require_regular_file(path, path.stat())
        with open(path, "rb") as file:
            try:
                return _Archive(path, zipfile.ZipFile(file)).log()
            # zipfile raises RuntimeError for a password, or a compression that it lacks.
            except (*damage, RuntimeError, OverflowError) as error:
                raise UnusableLogError(
                    path,
                    "is not a whole .eval archive. If Inspect is still writing it, wait for it; "
                    "otherwise copy it again, or leave it out.",
                ) from error


class _Archive:
    """An open `.eval` file, of which only so much may be unpacked."""

    def __init__(self, path: Path, archive: Any) -> None:
        self.path, self.archive, self.unpacked = path, archive, 0
        self.names = set(archive.namelist())
        if len(self.names) > MAX_MEMBERS:
            raise InputError(
                f"{path}: is over the limit of {MAX_MEMBERS:,} files in an archive. "
                "Check that it is the right file, or split the evaluation."
            )

    def log(self) -> InspectLog:
        headers = [name for name in ("header.json", "_journal/start.json") if name in self.names]
        if not headers:
            raise UnusableLogError(
                self.path, "is an archive, but has no header of an Inspect log. Leave it out."
            )
        log = self._member(headers[0], InspectLog)
        parts = [self._member(name, list[InspectSample]) for name in self._summaries()]
        log.samples = [sample for part in parts for sample in part]
        return log

    def _summaries(self) -> list[str]:
        if "summaries.json" in self.names:
            return ["summaries.json"]
        journal = filter(None, map(_JOURNAL.fullmatch, self.names))
        return [match[0] for match in sorted(journal, key=lambda match: int(match[1]))]

    def _member(self, name: str, kind: type[T]) -> T:
        entry = self.archive.getinfo(name)
        size = entry.file_size
        if size > max(_SMALL_BYTES, MAX_EXPANSION * entry.compress_size):
            raise InputError(
                f"{self.path}: its {name} is over the limit of {MAX_EXPANSION} times its packed "
                "size, which no real log is. Check that it is the right file."
            )
        self.unpacked += size
        require_size(f"{self.path}, once unpacked", self.unpacked, MAX_UNPACKED_BYTES)
        with self.archive.open(name) as member:
            # Without a size, zipfile would unpack all there is, whatever the archive declared.
            return decode_as(member.read(size), kind, self.path, "Inspect", name)
