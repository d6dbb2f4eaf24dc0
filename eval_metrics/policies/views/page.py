"""An evaluation as one web page, which holds its own downloads and names requests only by id."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from eval_metrics.errors import counted
from eval_metrics.files.writer import encoded
from eval_metrics.policies.ranking.measures import MAX_LISTED_REQUESTS, Measures
from eval_metrics.policies.ranking.results import Evaluation, prefixed
from eval_metrics.policies.views import summary
from eval_metrics.policies.views.plot import cost_against_success
from eval_metrics.policies.views.side_tables import NULL_REASONS
from eval_metrics.policies.views.tables import PolicyTable, anchor
from eval_metrics.policies.views.terms import (
    LOGGED_CHOICES,
    LOGGED_POLICY,
    RECORDED_TERMS,
    ROW_LABELS,
    TERMS,
    MetricTerm,
)
from eval_metrics.present.formats import csv_text
from eval_metrics.present.latex import figure_latex, table_latex
from eval_metrics.present.numbers import PERCENT, level
from eval_metrics.present.page import data_address, fill_page
from eval_metrics.present.table_pdf import table_pdf

_PLOT_NAME = "cost-against-success"


class NumberDetails(NamedTuple):
    """What lies behind one number: its requests' ids, or else the command that lists them."""

    anchor: str
    title: str
    text: str
    ids: Sequence[str] = ()
    command: str = ""


def evaluation_page(evaluation: Evaluation) -> str:
    tables, plot = summary.all_tables(evaluation), cost_against_success(evaluation)
    caption = f"Cost against success. Bars are {level(evaluation.confidence)} intervals."
    key = ""
    if plot.are_ranks:
        ranks = (f"{rank} is {name}" for rank, name in enumerate(evaluation.ranking, 1))
        key = f"Points are numbered by rank: {'; '.join(ranks)}."
    [ranking] = [each for each in tables if each.name == "ranking"]
    plot_latex = figure_latex(f"{caption} {key}".strip(), _PLOT_NAME)
    links = {cell.link for each in tables for row in each.table.rows for cell in row.cells}
    return fill_page(
        Path(__file__).with_name("page.html.jinja"),
        title=summary.TITLE,
        subject=summary.subject(evaluation),
        answer=summary.answer(evaluation),
        caveats=[*_caveats(evaluation), *summary.doubts(evaluation)],
        tables=[(each, _table_files(each)) for each in tables],
        plot={"svg": plot.svg, "caption": caption, "key": key, "name": _PLOT_NAME},
        plot_files=_files(plot_latex, plot.pdf, ranking),
        warnings=evaluation.all_warnings,
        notes=summary.reading_notes(evaluation),
        details=[each for each in _details(evaluation) if f"#{each.anchor}" in links],
    )


def _caveats(evaluation: Evaluation) -> list[str]:
    """The log's flaws, every policy's errors, and all that weighs on the policy that is named."""
    notices = list(evaluation.warnings)
    for policy in evaluation.policies:
        is_named = policy.policy_name == (evaluation.ship or evaluation.winner)
        own = policy.warnings if is_named else policy.error_warnings
        notices += prefixed(policy.policy_name, own)
    return [notice.message for notice in notices if notice.severity != "info"]


def _table_files(each: PolicyTable) -> dict[str, str]:
    # Flattening turns the rows' flags into notes, so that they reach the paper too.
    table = each.table.flattened() if any(row.flag for row in each.table.rows) else each.table
    return _files(table_latex(table, each.name), table_pdf(table), each)


def _files(latex: str, pdf: bytes, data: PolicyTable) -> dict[str, str]:
    csv = csv_text(list(data.records[0]), (list(record.values()) for record in data.records))
    return {
        "LaTeX": data_address(encoded(latex), "tex"),
        "PDF": data_address(pdf, "pdf"),
        "CSV": data_address(encoded(csv), "csv"),
    }


def _details(evaluation: Evaluation) -> Iterator[NumberDetails]:
    winner = evaluation.policies[0]
    for rank, policy in enumerate(evaluation.policies, 1):
        key, name = str(rank), policy.policy_name
        yield from _metric_details(evaluation, key, name, policy, TERMS, policy.argument)
        pair = [f"--policy-a={winner.policy_name}", f"--policy-b={name}"]
        options = [winner.argument, policy.argument, *pair, f"--limit={evaluation.row_count}"]
        yield NumberDetails(
            anchor(key, "difference"),
            f"{name}: Score difference",
            "This command lists the requests on which the two policies differ:",
            command=_command(evaluation, "compare", *options),
        )
        yield NumberDetails(
            anchor(key, "reward"),
            f"{name}: Off-policy reward",
            "The estimate rests on the requests where the policy picks the logged tool. This "
            "command writes its pick for each request:",
            command=_command(evaluation, "evaluate", policy.argument, "--dump-decisions=decisions"),
        )
    for key, measures, terms in [
        (LOGGED_CHOICES, evaluation.logged_choices, TERMS),
        (LOGGED_POLICY, evaluation.logged_policy, RECORDED_TERMS),
    ]:
        yield from _metric_details(
            evaluation, key, ROW_LABELS[key], measures, terms, f"--policy-name={key}"
        )
    for mark, reason in NULL_REASONS.items():
        yield NumberDetails(f"null-{mark}", f"Why the cells marked {mark} have no value", reason)


def _metric_details(
    evaluation: Evaluation,
    key: str,
    label: str,
    measures: Measures,
    terms: dict[str, MetricTerm],
    argument: str,
) -> Iterator[NumberDetails]:
    total = counted(evaluation.row_count, "request")
    for metric, term in terms.items():
        ids, command = measures.request_ids.get(metric), ""
        if ids is not None:
            found = f"It counts {len(ids):,} of {total}{':' if ids else '.'}"
        else:
            command = _command(evaluation, "explain", metric, argument)
            if term.form is PERCENT:
                count = round(measures.metrics[metric] * evaluation.row_count)
                found = (
                    f"It counts {count:,} of {total}. The page lists up to "
                    f"{MAX_LISTED_REQUESTS}, and this command lists them all:"
                )
            else:
                found = f"This is a mean over all {total}. This command lists the value of each:"
        title, text = f"{label}: {term.heading}", f"{term.definition} {found}"
        yield NumberDetails(anchor(key, metric), title, text, ids or (), command)


def _command(evaluation: Evaluation, name: str, *options: str) -> str:
    return shlex.join(["eval-metrics", "policies", name, *options, *evaluation.arguments])
