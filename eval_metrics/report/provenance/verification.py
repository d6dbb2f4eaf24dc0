"""`verify`: make a report's numbers again, and name whatever no longer agrees."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from eval_metrics.engine.study import OnProgress
from eval_metrics.errors import InputError
from eval_metrics.files.documents import read_toml
from eval_metrics.files.paths import StrPath, reading
from eval_metrics.files.section import Section
from eval_metrics.packs import PACKS
from eval_metrics.report.contents import Contents, compute
from eval_metrics.report.page import INDEX
from eval_metrics.report.provenance.digests import digests_of
from eval_metrics.report.provenance.manifest import Manifest, digest, parts_read
from eval_metrics.report.provenance.mismatches import TOLERANCE, Sheet, in_lines, in_sheet
from eval_metrics.report.provenance.outcome import Discrepancy, Revision, Verification
from eval_metrics.report.provenance.version_1 import migration
from eval_metrics.report.texts import text_files
from eval_metrics.version import __version__

_MISSING = "is missing"


def verify(directory: StrPath, *, progress: OnProgress | None = None) -> Verification:
    """Check a report against its manifest and its inputs. Nothing is written."""
    manifest = Manifest.read(Path(directory))
    is_migrated = manifest.version == 1
    files = _read_files(Path(directory), manifest)
    edits = {
        name: "was edited" if name in files else _MISSING
        for name, stored in manifest.outputs.items()
        if name not in files or digest(files[name]) != stored
    }
    inputs = _changed_inputs(manifest)
    found: list[Discrepancy | Revision] = []
    try:
        sources = migration.sources(manifest) if is_migrated else manifest.sources
        contents = compute(sources, _layout(manifest), progress)
    except InputError as error:
        if is_migrated and not inputs:
            found.append(migration.refusal(error))
        elif _MISSING not in inputs.values():
            inputs[""] = f"can no longer be used: {error}"
    else:
        if is_migrated:
            found += migration.compare(manifest, contents, files, edits, bool(inputs))
        else:
            inputs = dict(_newly_read(manifest, contents)) | inputs
            found += _compare(manifest, _expected(manifest, contents, files, edits, inputs), files)
    changes = [
        *(Discrepancy("input", name, inputs[name]) for name in sorted(inputs)),
        *(Discrepancy("file", name, message) for name, message in edits.items()),
        *(each for each in found if isinstance(each, Discrepancy)),
    ]
    revised = [each for each in found if isinstance(each, Revision)]
    return Verification(len(manifest.inputs), len(manifest.outputs), changes, revised)


def _layout(manifest: Manifest) -> Section | None:
    """None where the report took the default, so that the inputs are read just as they were."""
    defaults = (read_toml(pack.layout) for pack in PACKS)
    is_default = manifest.sources.layout is None and manifest.layout.content in defaults
    return None if is_default and manifest.version > 1 else manifest.layout


def _read_files(folder: Path, manifest: Manifest) -> dict[str, bytes]:
    files = {}
    for name in manifest.outputs:
        with reading(path := folder / name):
            if path.is_file():
                files[name] = path.read_bytes()
    return files


def _changed_inputs(manifest: Manifest) -> dict[str, str]:
    """What has become of each input that is not as it was."""
    sources = manifest.sources
    changed = {n: _MISSING for n in manifest.inputs if not os.path.exists(sources.locate(n))}
    present = [name for name in manifest.inputs if name not in changed]
    if manifest.version == 1:
        changed |= dict.fromkeys(migration.new_inputs(manifest), "is new")
        take = migration.digester(manifest)
    else:

        def take(name: str) -> dict[str, str]:
            covered = {part: each.columns for part, each in manifest.inputs[name].items()}
            return {p: d.sha256 for p, d in digests_of(sources.locate(name), covered).items()}

    for name in present:
        stored = {part: each.sha256 for part, each in manifest.inputs[name].items()}
        try:
            if parts := sorted({part for part, _ in stored.items() ^ take(name).items()}):
                changed[name] = f"has changed ({', '.join(parts)})"
        except InputError as error:
            changed[name] = f"can no longer be read: {error}"
    return changed


def _newly_read(manifest: Manifest, contents: Contents) -> Iterator[tuple[str, str]]:
    """Inputs that have come since. Another release may read more of the same ones, though."""
    for name, parts in parts_read(manifest.sources, contents).items():
        stored = manifest.inputs.get(name)
        if stored is None:
            yield name, "is new"
        elif manifest.tool_version == __version__:
            grown = [p for p in parts if p not in stored or parts[p] - set(stored[p].columns)]
            if grown:
                yield name, f"has changed ({', '.join(sorted(grown))})"


def _expected(
    manifest: Manifest,
    contents: Contents,
    files: Mapping[str, bytes],
    edits: Mapping[str, str],
    changed_inputs: Mapping[str, str],
) -> dict[str, bytes]:
    expected = text_files(contents, manifest.sources, files)
    if any(name.endswith(".svg") for name in edits):
        del expected[INDEX]
    # The CSV files have every number. The rest would repeat them, or differ in wording alone.
    if changed_inputs or manifest.tool_version != __version__:
        return {name: content for name, content in expected.items() if name.endswith(".csv")}
    return expected


def _compare(
    manifest: Manifest, expected: Mapping[str, bytes], files: Mapping[str, bytes]
) -> Iterator[Discrepancy]:
    for name, message in manifest.unmatched_files(expected):
        yield Discrepancy("file", name, message)
    for name in expected:
        if name not in files or files[name] == expected[name]:
            continue
        if name.endswith(".csv"):
            stored, now = Sheet.parse(files[name]), Sheet.parse(expected[name])
            if manifest.tool_version == __version__ and stored.header != now.header:
                yield Discrepancy("cell", name, "its columns are not those that the inputs give")
                continue
            is_edited = digest(files[name]) != manifest.outputs[name]
            found = in_sheet(stored, now, 0 if is_edited else TOLERANCE)
        else:
            found = in_lines(files[name], expected[name])
        yield from (Discrepancy("cell", name, mismatch.message) for mismatch in found)
