"""`verify`: make a report's numbers again, and name whatever no longer agrees."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from eval_metrics.engine.study import OnProgress
from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath, blaming
from eval_metrics.report.contents import compute
from eval_metrics.report.provenance.manifest import Manifest, digest
from eval_metrics.report.provenance.mismatches import mismatches
from eval_metrics.report.texts import INDEX, text_files
from eval_metrics.version import __version__

# Another release of NumPy or SciPy may differ in the last digits of a bound.
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Change:
    """`path` is from the report's folder."""

    kind: Literal["input", "file", "cell"]
    path: str
    message: str


@dataclass(frozen=True)
class Verification:
    """`inputs` and `files` count those that the manifest lists."""

    inputs: int
    files: int
    changes: list[Change]

    @property
    def passed(self) -> bool:
        return not self.changes

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, **asdict(self)}


def verify(directory: StrPath, *, progress: OnProgress | None = None) -> Verification:
    """Check a report against its manifest and its inputs. Nothing is written."""
    manifest = Manifest.read(Path(directory))
    files = _read_files(Path(directory), manifest)
    edited = {name for name in files if digest(files[name]) != manifest.outputs[name]}
    changes = [
        Change("file", name, "was edited" if name in files else "is missing")
        for name in manifest.outputs
        if name in edited or name not in files
    ]
    sources = manifest.sources
    try:
        contents = compute(sources, manifest.layout, progress)
    except InputError as error:
        gone = [name for name in manifest.inputs if not os.path.exists(sources.locate(name))]
        changes += [Change("input", name, "is missing") for name in gone]
        changes += [] if gone else [Change("input", "", f"can no longer be used: {error}")]
    else:
        changed_inputs = list(_input_changes(manifest.inputs, contents.digests))
        expected = text_files(contents, files)
        # The CSV files have every number. The rest would repeat them, or differ in wording alone.
        only_numbers = changed_inputs or manifest.tool_version != __version__
        if any(change.path.endswith(".svg") for change in changes):
            del expected[INDEX]
        expected = {
            name: content
            for name, content in expected.items()
            if name.endswith(".csv") or not only_numbers
        }
        changes = [*changed_inputs, *changes, *_cell_changes(manifest, files, edited, expected)]
    return Verification(len(manifest.inputs), len(manifest.outputs), changes)


def _read_files(folder: Path, manifest: Manifest) -> dict[str, bytes]:
    files = {}
    for name in manifest.outputs:
        with blaming(path := folder / name):
            if path.is_file():
                files[name] = path.read_bytes()
    return files


def _input_changes(
    before: Mapping[str, dict[str, str]], now: Mapping[str, dict[str, str]]
) -> Iterator[Change]:
    for name in sorted({*before, *now}):
        if name not in before or name not in now:
            yield Change("input", name, "is missing" if name in before else "is new")
        elif differing := sorted({table for table, _ in before[name].items() ^ now[name].items()}):
            yield Change("input", name, f"has changed ({', '.join(differing)})")


def _cell_changes(
    manifest: Manifest, files: Mapping[str, bytes], edited: set[str], expected: Mapping[str, bytes]
) -> Iterator[Change]:
    for name, content in expected.items():
        if name not in manifest.outputs:
            yield Change("file", name, "follows from the inputs, but is not in the report")
        elif name in files:
            found = mismatches(name, files[name], content, 0 if name in edited else _TOLERANCE)
            yield from (Change("cell", name, message) for message in found)
    for name in manifest.outputs:
        if name.endswith(".csv") and name not in expected:
            yield Change("file", name, "no longer follows from the inputs")
