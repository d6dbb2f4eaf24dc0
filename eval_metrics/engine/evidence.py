"""Find the inputs, read each once, and give back the runs with all that is known of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from eval_metrics.engine.metric import Metric
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.pack import Pack, Supplement
from eval_metrics.engine.registry import Registry
from eval_metrics.engine.settings import Settings
from eval_metrics.errors import InputError
from eval_metrics.files.paths import as_paths
from eval_metrics.notices import Notice
from eval_metrics.runs.fields import COMMON, Schema
from eval_metrics.runs.inputs import each_once, find_runs
from eval_metrics.runs.readers.checks import HARNESS_FIGURE
from eval_metrics.runs.readers.table_columns import check_columns
from eval_metrics.runs.reading import Request, read_runs
from eval_metrics.runs.runs import Runs, assemble_runs
from eval_metrics.runs.scanning import RunFiles

TASK_FIELDS = ("workload_id", "task_id")

Attachment = TypeVar("Attachment")


@dataclass(frozen=True)
class Inputs:
    """The files that the input options name, each once. Nothing has been read yet."""

    packs: Sequence[Pack]
    run_files: RunFiles
    supplements: dict[Pack, Supplement]
    definition_files: list[Path]
    settings: Settings

    @classmethod
    def find(cls, packs: Sequence[Pack], options: Mapping[str, Any]) -> "Inputs":
        settings = Settings.of(options)
        owners: dict[Path, Pack] = {}

        def claims(path: Path, named: bool) -> bool:
            if owner := next((pack for pack in packs if pack.claims(path, named=named)), None):
                owners[path] = owner
            return owner is not None

        files = find_runs(options.get("runs"), claims)
        supplements = {}
        for pack in packs:
            claimed = {path: name for path, name in files.claimed.items() if owners[path] is pack}
            if supplement := pack.supplement(options, claimed):
                supplements[pack] = supplement
        definitions = list(each_once(as_paths(options.get("define"))))
        inputs = cls(packs, files, supplements, definitions, settings)
        if not inputs.evidence_files():
            raise InputError(
                "There is no input. Name a file or folder of results, as a plain argument or "
                "with --runs PATH, or a database with --observer-db PATH."
            )
        return inputs

    @cached_property
    def registry(self) -> Registry:
        return Registry.load(self.packs, self.definition_files)

    def with_settings(self, **changes: Any) -> "Inputs":
        settings = replace(self.settings, **changes)
        return self if settings == self.settings else replace(self, settings=settings)

    def evidence_files(self) -> list[Path]:
        others = (path for each in self.supplements.values() for path in each.evidence_files())
        return [*others, *self.run_files.paths()]

    def paths(self) -> list[Path]:
        """All that an output must never replace."""
        others = (path for each in self.supplements.values() for path in each.paths())
        return [*others, *self.run_files.paths(), *self.definition_files]


@dataclass(frozen=True)
class Evidence:
    """The runs, and what the packs have attached to them.

    `pack` is the one whose data this is. `fields` names every field that it knows or an input
    has, whether or not it was read.
    """

    runs: Runs
    schema: Schema
    pack: Pack
    fields: frozenset[str]
    attachments: list[object]
    notices: list[Notice]

    def attachment(self, kind: type[Attachment]) -> Attachment:
        return next(each for each in self.attachments if isinstance(each, kind))

    def field_cause(self, field: str, alternatives: Sequence[str]) -> Cause:
        if field == "passed" and any(each.code == "runs.log_unscored" for each in self.notices):
            return Cause("scores", "", "`inspect score`", "Score the log.")
        if field == "passed" and self._has_only_scores:
            return Cause("option", "--pass-score X", "you", "Say from which score on a run passes.")
        return self.pack.field_cause(field, self.schema, alternatives)

    @property
    def _has_only_scores(self) -> bool:
        """Whether some run has a score, and no verdict follows from it."""
        score, passed = self.runs.columns.get("score"), self.runs.columns["passed"]
        return score is not None and bool((score.recorded & ~passed.recorded).any())


def read_evidence(inputs: Inputs, metrics: Sequence[Metric], request: Request) -> Evidence:
    needs, attachments, attaching = request.needs, [], []
    for supplement in inputs.supplements.values():
        supplement.add_needs(needs, metrics)
    with_files = [pack for pack, supplement in inputs.supplements.items() if supplement.paths()]

    def pack_of(columns: Collection[str]) -> Pack:
        return next(each for each in inputs.packs if each in with_files or each.recognises(columns))

    task_fields = [inputs.settings.task] if inputs.settings.task else TASK_FIELDS
    sources, columns, notices = read_runs(
        inputs.run_files, request, task_fields, lambda own: pack_of(own).system_field != "system"
    )
    pack = pack_of(columns)
    if inputs.settings.errors == "exclude":
        notices = [notice for notice in notices if notice.code != HARNESS_FIGURE]
    for supplement in inputs.supplements.values():
        sources, found, attach = supplement.read(sources, metrics, request)
        notices += found
        attaching.append(attach)
    check_columns(sources, request, inputs.run_files.all_tables())
    runs, found = assemble_runs(sources, needs, inputs.settings.pass_score)
    notices += found
    for attach in attaching:
        attachment, found = attach(runs)
        attachments.append(attachment)
        notices += found
    offered = frozenset().union(*(source.offered for source in sources))
    fields = offered.union(COMMON.types, pack.schema.types, runs.recordable & needs.fields)
    return Evidence(runs, needs.schema, pack, fields, attachments, notices)
