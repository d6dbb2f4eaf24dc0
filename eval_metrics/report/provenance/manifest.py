"""manifest.json: what a report was made from, and the digest of each of its files."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Self

from eval_metrics.errors import InputError
from eval_metrics.files.documents import read_json
from eval_metrics.files.section import Section
from eval_metrics.present.formats import json_text
from eval_metrics.report.contents import Contents
from eval_metrics.report.provenance.digests import Digest, digests_of
from eval_metrics.report.provenance.sources import Sources
from eval_metrics.runs.digests import BYTES, DOCUMENT
from eval_metrics.version import __version__

MANIFEST = "manifest.json"
FORMAT = "eval-metrics report"
FORMAT_VERSION = 2

_OUTPUT_NAME = re.compile(r"(\w+/)?[\w-]+\.\w+")


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def parts_read(sources: Sources, contents: Contents) -> dict[str, Mapping[str, set[str]]]:
    """For each input, by its name, the parts that were read and their columns."""
    inputs = sources.inputs
    # A file that no reader has described counts whole, but for a database, whose bytes may be
    # anywhere between it and its WAL.
    read: dict[Path, Mapping[str, set[str]]] = {
        path: {} if path.suffix.lower() == ".db" else {BYTES: set()}
        for path in inputs.evidence_files()
    }
    documents = [*inputs.definition_files, *filter(None, [sources.layout])]
    read |= {path: {DOCUMENT: set()} for path in documents}
    read |= contents.digests.parts
    return dict(sorted((sources.name(path), read[path]) for path in read if path.is_absolute()))


def manifest_text(sources: Sources, contents: Contents, files: Mapping[str, bytes]) -> str:
    inputs = {
        name: {p: each.to_dict() for p, each in digests_of(sources.locate(name), parts).items()}
        for name, parts in parts_read(sources, contents).items()
    }
    return json_text(
        {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "tool_version": __version__,
            "options": sources.to_dict(),
            "layout": contents.document.content,
            "skipped": contents.skipped,
            "warnings": [each.to_dict() for each in sources.without_folders(contents.warnings)],
            "inputs": inputs,
            "outputs": {name: digest(files[name]) for name in sorted(files)},
        }
    )


@dataclass(frozen=True)
class Manifest:
    """A manifest of any version. The digests of version 1 do not say which columns they cover."""

    version: int
    tool_version: str
    sources: Sources
    layout: Section
    inputs: dict[str, dict[str, Digest]]
    outputs: dict[str, str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        content = read_json(path) if os.path.lexists(path) else None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError(
                f"{folder}: holds no {MANIFEST} of ours, so is no report. Name a report's folder."
            )
        document = Section(content, path)
        document.require_version(FORMAT_VERSION)
        options, inputs, outputs = map(document.section, ("options", "inputs", "outputs"))
        for name in outputs.content:
            if not _OUTPUT_NAME.fullmatch(name):
                raise outputs.error(name, "is no file of a report. Make the report again.")
        sources = Sources.stored(folder, options)
        names = chain(inputs.content, *sources.paths.values(), *sources.systems.values())
        if "\0" in "".join(names):
            raise document.error("", "has a path with a NUL in it. Make the report again.")
        version = document.integer("version", 1)
        return cls(
            version,
            document.text("tool_version"),
            sources,
            document.section("layout"),
            {name: _digests(inputs.section(name), version) for name in inputs.content},
            {name: outputs.text(name) for name in outputs.content},
        )

    def unmatched_files(self, expected: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each file that only the report has, or only the inputs give, with which it is."""
        for name in expected:
            if name not in self.outputs:
                yield name, "follows from the inputs, but is not in the report"
        for name in self.outputs:
            if name.endswith(".csv") and name not in expected:
                yield name, "no longer follows from the inputs"


def files_of_report(folder: Path) -> set[str]:
    return {MANIFEST, *Manifest.read(folder).outputs}


def _digests(parts: Section, version: int) -> dict[str, Digest]:
    if version == 1:
        return {part: Digest(parts.text(part)) for part in parts.content}
    entries = {part: parts.section(part) for part in parts.content}
    return {p: Digest(each.text("sha256"), each.texts("columns")) for p, each in entries.items()}
