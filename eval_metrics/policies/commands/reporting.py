"""An evaluation as files to share."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Unpack

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.policies.commands.evaluation import summarise
from eval_metrics.policies.logs.synthetic import generate_data
from eval_metrics.policies.ranking.results import Evaluation
from eval_metrics.policies.replay.candidates import Policies
from eval_metrics.policies.replay.job import Job, ReplayOptions, keep_earlier_results, open_job

DEMO_ROWS = 2_000

Outputs = Mapping[StrPath, Callable[[Evaluation], str]]


def report(
    log: StrPath,
    policies: Policies = None,
    *,
    output: StrPath,
    json_output: StrPath | None = None,
    **options: Unpack[ReplayOptions],
) -> Evaluation:
    """Evaluate, and write the result as HTML if `output` ends in .html, else as Markdown."""
    is_html = Path(output).suffix.lower() in (".html", ".htm")
    outputs = {output: Evaluation.to_html if is_html else Evaluation.to_markdown}
    if json_output is not None:
        if os.path.realpath(output) == os.path.realpath(json_output):
            raise InputError(f"--output and --json-output both name {output}. Rename one.")
        outputs[json_output] = Evaluation.to_json
    with open_job("report", log, policies, output, **options) as job:
        return _write(job, outputs)


def demo(
    output_dir: StrPath, policies: Policies = None, **options: Unpack[ReplayOptions]
) -> Evaluation:
    """Write a synthetic log into a folder, with its report in every format."""
    folder = Path(output_dir)
    outputs: Outputs = {
        folder / "synthetic_report.md": Evaluation.to_markdown,
        folder / "synthetic_report.html": Evaluation.to_html,
        folder / "synthetic_report.json": Evaluation.to_json,
    }
    with open_job(
        "demo", folder / "synthetic_log.csv", policies, folder / "synthetic_report", **options
    ) as job:
        generate_data(job.log_path, rows=DEMO_ROWS)
        return _write(job, outputs)


def _write(job: Job, outputs: Outputs) -> Evaluation:
    with ExitStack() as stack:
        files = [stack.enter_context(job.output(path)) for path in outputs]
        replays = job.replay(job.candidates)
        keep_earlier_results(replays, list(outputs))
        evaluation = summarise(job, replays)
        texts = [render(evaluation) for render in outputs.values()]
        for file, text in zip(files, texts, strict=True):
            file.write(text)
    return evaluation
