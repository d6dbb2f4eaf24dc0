"""Check a report of version 1: its inputs as its release saw them, its cells by today's methods."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache

from eval_metrics.errors import InputError
from eval_metrics.files.writer import encoded
from eval_metrics.report.contents import Contents
from eval_metrics.report.exhibits.sheets import sheet
from eval_metrics.report.provenance.manifest import MANIFEST, Manifest
from eval_metrics.report.provenance.mismatches import TOLERANCE, Sheet, in_sheet
from eval_metrics.report.provenance.outcome import Discrepancy, Revision
from eval_metrics.report.provenance.sources import Sources
from eval_metrics.report.provenance.version_1 import revisions
from eval_metrics.report.provenance.version_1.digests import Digester, has_second_header
from eval_metrics.report.provenance.version_1.inputs import SCANNED_SUFFIXES, definitions, scanned

_RENAMED_COLUMNS = {"rehearsals": "dry_runs"}
# These only describe the numbers, in words that have changed.
_WORDED_COLUMNS = ("method", "unit", "note", "_notes")


def sources(manifest: Manifest) -> Sources:
    """With the files in place of their folders, so that today's wider scan adds none."""
    named = {option: scanned(manifest.sources, option) for option in SCANNED_SUFFIXES}
    return replace(manifest.sources, paths=manifest.sources.paths | named)


def new_inputs(manifest: Manifest) -> list[str]:
    """Files that its release would have read, had they been there. A second name is no new file."""
    given = manifest.sources

    def identity(name: str) -> tuple[int, int] | None:
        try:
            status = os.stat(given.locate(name))
        except OSError:
            return None
        return status.st_dev, status.st_ino

    known = {None, *map(identity, manifest.inputs)}
    names = (name for option in given.paths for name in scanned(given, option))
    return [name for name in names if identity(name) not in known]


def digester(manifest: Manifest) -> Callable[[str], dict[str, str]]:
    stored = {
        name: {part: each.sha256 for part, each in parts.items()}
        for name, parts in manifest.inputs.items()
    }
    return Digester(manifest.sources, manifest.layout, stored).digests_of


def refusal(error: InputError) -> Revision:
    return Revision(MANIFEST, str(error), revisions.REFUSED)


def compare(
    manifest: Manifest,
    contents: Contents,
    files: Mapping[str, bytes],
    edited: Collection[str],
    inputs_have_changed: bool,
) -> Iterator[Discrepancy | Revision]:
    """A difference is a revision only if nothing was changed and a correction bears on it."""
    expected = {f"{each.stem}.csv": encoded(sheet(each)) for each in contents.exhibits}
    own_metrics, _ = definitions(manifest.sources)

    @cache
    def fallback() -> str | None:
        paths = map(manifest.sources.locate, scanned(manifest.sources, "runs"))
        return revisions.SECOND_HEADER if any(map(has_second_header, paths)) else None

    for name, message in manifest.unmatched_files(expected):
        if inputs_have_changed:
            yield Discrepancy("file", name, message)
        else:
            why = revisions.reason_for_file(name, contents.skipped, manifest.outputs)
            yield Revision(name, message, why)
    for name in filter(files.__contains__, expected):
        stored, now = Sheet.parse(files[name]), Sheet.parse(expected[name])
        stored, now = (
            replace(each, header=[_RENAMED_COLUMNS.get(column, column) for column in each.header])
            for each in (stored, now)
        )
        is_merged = revisions.merged_rows(stored)
        for mismatch in in_sheet(stored, now, TOLERANCE, _WORDED_COLUMNS):
            reason = revisions.MERGED if is_merged(mismatch) else None
            reason = reason or revisions.reason_for(mismatch, own_metrics) or fallback()
            if reason and not inputs_have_changed and name not in edited:
                yield Revision(name, mismatch.message, reason)
            else:
                yield Discrepancy("cell", name, mismatch.message)
