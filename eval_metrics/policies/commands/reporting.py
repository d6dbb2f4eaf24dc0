"""An evaluation as a page to share."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.files.writer import make_folder
from eval_metrics.policies.commands.evaluation import run_evaluation
from eval_metrics.policies.logs.catalog import DATA
from eval_metrics.policies.logs.synthetic import generate_data
from eval_metrics.policies.ranking.results import Evaluation
from eval_metrics.policies.replay.candidates import Policies
from eval_metrics.policies.replay.job import Job
from eval_metrics.policies.scoring import WeightsSource
from eval_metrics.policies.views import tables
from eval_metrics.present.formats import json_text, markdown_table, markdown_text, printable

DEMO_ROWS = 2_000


def report(
    log: StrPath,
    policies: Policies = None,
    *,
    output: StrPath,
    json_output: StrPath | None = None,
    catalog: StrPath | None = None,
    weights: WeightsSource = None,
) -> Evaluation:
    """Evaluate, and write the result as HTML if `output` ends in .html, else as Markdown."""
    outputs = [(output, _html if Path(output).suffix.lower() in (".html", ".htm") else _markdown)]
    if json_output is not None:
        if os.path.realpath(output) == os.path.realpath(json_output):
            raise InputError(f"--output and --json-output both name {output}. Rename one.")
        outputs.append((json_output, _json))
    return _write(Job.load(log, policies, catalog, weights), outputs)


def demo(
    output_dir: StrPath,
    policies: Policies = None,
    *,
    catalog: StrPath | None = None,
    weights: WeightsSource = None,
) -> Evaluation:
    """Write a synthetic log into a folder, with its report in every format."""
    job = Job.load(Path(output_dir, "synthetic_log.csv"), policies, catalog, weights)
    folder = make_folder(output_dir)
    generate_data(job.log_path, rows=DEMO_ROWS)
    formats = {"md": _markdown, "html": _html, "json": _json}
    return _write(
        job, [(folder / f"synthetic_report.{end}", form) for end, form in formats.items()]
    )


def _write(job: Job, outputs: Sequence[tuple[StrPath, Callable[[Evaluation], str]]]) -> Evaluation:
    with ExitStack() as stack:
        files = [(stack.enter_context(job.output(path)), render) for path, render in outputs]
        evaluation = run_evaluation(job)
        for file, render in files:
            file.write(render(evaluation))
    return evaluation


def _json(evaluation: Evaluation) -> str:
    return json_text(evaluation.to_dict())


def _markdown(evaluation: Evaluation) -> str:
    return _fill("report.md.jinja", evaluation, text=markdown_text, table=markdown_table)


def _html(evaluation: Evaluation) -> str:
    from eval_metrics.policies.views.plot import cost_against_success

    return _fill("report.html.jinja", evaluation, text=printable, plot=cost_against_success)


def _fill(template: str, evaluation: Evaluation, **helpers: object) -> str:
    from eval_metrics.present.templates import fill

    return fill(DATA / template, evaluation=evaluation, views=tables, **helpers)
