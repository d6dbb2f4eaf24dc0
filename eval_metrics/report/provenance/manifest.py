"""manifest.json: what a report was made from, and the digest of each of its files."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from eval_metrics.errors import InputError
from eval_metrics.files.documents import read_json
from eval_metrics.files.section import Section
from eval_metrics.present.formats import json_text
from eval_metrics.report.contents import Contents
from eval_metrics.report.provenance.sources import PATH_OPTIONS, Sources
from eval_metrics.version import __version__

MANIFEST = "manifest.json"
FORMAT = "eval-metrics report"
FORMAT_VERSION = 1

_OUTPUT_NAME = re.compile(r"(\w+/)?[\w-]+\.\w+")


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def manifest_text(
    sources: Sources, layout: Mapping[str, Any], contents: Contents, files: Mapping[str, bytes]
) -> str:
    return json_text(
        {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "tool_version": __version__,
            "options": {**sources.paths, "runs_filter": sources.runs_filter},
            "layout": layout,
            "skipped": contents.skipped,
            "warnings": [warning.to_dict() for warning in contents.warnings],
            "inputs": contents.digests,
            "outputs": {name: digest(files[name]) for name in sorted(files)},
        }
    )


@dataclass(frozen=True)
class Manifest:
    tool_version: str
    sources: Sources
    layout: Section
    inputs: dict[str, dict[str, str]]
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
        paths: dict[str, list[str]] = {name: options.texts(name, []) for name in PATH_OPTIONS}
        if "\0" in "".join([*inputs.content, *(name for each in paths.values() for name in each)]):
            raise document.error("", "has a path with a NUL in it. Make the report again.")
        return cls(
            document.text("tool_version"),
            Sources(Path(os.path.realpath(folder)), paths, options.text("runs_filter", None)),
            document.section("layout"),
            {name: _texts(inputs.section(name)) for name in inputs.content},
            _texts(outputs),
        )


def files_of_report(folder: Path) -> set[str]:
    return {MANIFEST, *Manifest.read(folder).outputs}


def _texts(section: Section) -> dict[str, str]:
    return {key: section.text(key) for key in section.content}
