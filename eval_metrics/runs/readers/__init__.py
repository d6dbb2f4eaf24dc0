"""The readers of what evaluation harnesses write. A new harness is a file and a line here."""

from functools import cache
from importlib import import_module
from pathlib import Path

from eval_metrics.errors import InputError
from eval_metrics.files.documents import MAX_JSON_BYTES
from eval_metrics.files.tables.formats import open_table
from eval_metrics.runs.readers.log import Reader
from eval_metrics.runs.readers.outline import Outline

# Each module has a READER, and is imported only once a file with one of its suffixes is met.
REGISTRY = {
    "harbor": (".json",),
    "inspect_ai": (".eval", ".json"),
    "lm_eval": (".json", ".jsonl"),
    "terminal_bench": (".json",),
    "routing_report": (".json",),
    "promptfoo": (".json",),
    "tau_bench": (".json",),
    "swe_bench": (".json",),
    "junit": (".xml",),
}
LOG_SUFFIXES = tuple({suffix for suffixes in REGISTRY.values() for suffix in suffixes})


def reader_of(file: Outline) -> Reader | None:
    """The reader that knows this file, if any does."""
    for module, suffixes in REGISTRY.items():
        if file.suffix in suffixes and _reader(module).knows(file):
            return _reader(module)
    return None


def is_packed_log(path: Path) -> bool:
    """Whether a file is a log in gzip. This unpacks it, so ask only of one that is no table."""
    if not path.name.lower().endswith(".json.gz"):
        return False
    try:
        with open_table(path) as (file, _):
            return reader_of(Outline(path, file.read(MAX_JSON_BYTES))) is not None
    except InputError:
        return False


@cache
def _reader(module: str) -> Reader:
    reader: Reader = import_module(f"{__name__}.{module}").READER
    return reader
