"""Which files and columns release 0.1.0 read. Its manifests list the files, but not the columns."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from eval_metrics.files.documents import read_toml
from eval_metrics.files.section import Section
from eval_metrics.report.provenance.sources import Sources

SCANNED_SUFFIXES = {"observer_db": (".db",), "runs": (".csv", ".jsonl")}
_LABELS = ".labels.json"
_ALWAYS = ("run_id", "success_oracle_result", "passed", "dry_run")
_WINDOW = ("start_time", "end_time", "started_at_unix", "finished_at_unix")
_TIMINGS = ("start_time", "end_time", "duration_ms", "probe_time_to_completion_ns")
_NAME_OR_TEXT = re.compile(r"'[^']*'|\"([^\"]*)\"|`([^`]*)`|(\w+)")


@cache
def columns_by_metric() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name("columns.toml").read_text(encoding="utf-8"))


def scanned(sources: Sources, option: str) -> list[str]:
    """The files that release 0.1.0 would take for this option today. Its scan was narrower."""
    found = []
    for name in sources.paths.get(option, []):
        folder = sources.locate(name)
        if option == "labels":
            found += _listed(sources, folder.rglob("*"), (_LABELS,))
        elif option in SCANNED_SUFFIXES and folder.is_dir():
            found += _listed(sources, folder.glob("*"), SCANNED_SUFFIXES[option])
        else:
            found.append(name)
    return found


def definitions(sources: Sources) -> tuple[dict[str, Section], dict[str, str]]:
    """The user's own metrics, and the types of the fields that they declare."""
    metrics: dict[str, Section] = {}
    types: dict[str, str] = {}
    for path in map(sources.locate, sources.paths.get("define", [])):
        document = Section(read_toml(path), path)
        entries, fields = document.section("metrics"), document.section("fields")
        metrics |= {name: entries.section(name) for name in entries.content}
        types |= {name.strip().lower(): fields.text(name) for name in fields.content}
    return metrics, types


def columns_read(
    sources: Sources, layout: Section, in_run_files: Iterable[str]
) -> dict[str, set[str]]:
    """By table, the columns that were read from each database that has them."""
    own, declared = definitions(sources)
    read: dict[str, set[str]] = defaultdict(set)
    fields = read["runs"] = {*_ALWAYS, *in_run_files, *_names_in(sources.runs_filter or "")}
    for item in [*layout.sections("table"), *layout.sections("figure")]:
        panels = item.sections("panel") or [item]
        metrics = list(_metrics(item, panels, own))
        if metrics:
            fields.update(_fields(item, panels))
        for name in metrics:
            if name in own:
                fields.update(_defined_fields(own[name], declared))
            for table, columns in columns_by_metric().get(name, {}).items():
                read[table].update(columns)
    wants_labels = read.pop("labels", None) is not None
    if len(read) > 1:
        fields.update(_WINDOW)
    if wants_labels and sources.paths.get("labels"):
        fields.update(["workload_id", "capability_snapshot_hash"])
        read["capability_snapshots"].update(["hash", "snapshot_json"])
    return read


def _listed(sources: Sources, paths: Iterable[Path], suffixes: tuple[str, ...]) -> list[str]:
    taken = (p for p in paths if p.name.lower().endswith(suffixes) and not p.name.startswith("."))
    return sorted(map(sources.name, taken))


def _metrics(item: Section, panels: list[Section], own: Iterable[str]) -> Iterator[str]:
    targets = item.section("targets")
    lists = [(panel, "metrics") for panel in panels] + [(targets, key) for key in targets.content]
    for section, key in lists:
        yield from (name.partition(".")[0] for name in section.texts(key, []))
    if any(panel.boolean("own_metrics", False) for panel in panels):
        yield from own


def _fields(item: Section, panels: list[Section]) -> Iterator[str]:
    lists = [item.texts(key, []) for key in ("group_by", "split_by")]
    lists += [panel.texts("series_by", []) for panel in panels]
    if "baseline" in item:
        lists.append(item.texts("within", ["workload_id"]))
    for names in lists:
        yield from (name.strip().lower() for name in ",".join(names).split(","))
    yield from _names_in(item.text("filter", ""))


def _defined_fields(metric: Section, declared: dict[str, str]) -> set[str]:
    conditions = (metric.text(key, "") for key in ("numerator", "denominator", "where"))
    fields = {metric.text("of", "").strip().lower()}.union(*map(_names_in, conditions))
    if "run_seconds" in fields and "run_seconds" not in declared:
        fields.remove("run_seconds")
        fields.update(_TIMINGS)
    return fields


def _names_in(condition: str) -> set[str]:
    """With SQL's own words, which do no harm: no database has such a column."""
    return {"".join(groups).lower() for groups in _NAME_OR_TEXT.findall(condition)}
