"""The results of the policy commands, as text for a terminal."""

from collections.abc import Iterable

from eval_metrics.cli.terminal import table_text
from eval_metrics.errors import counted, listed
from eval_metrics.policies import Comparison, Estimates, Evaluation, GateResult, Validation
from eval_metrics.policies.commands.comparison import ChangedRequest
from eval_metrics.policies.views import tables as views
from eval_metrics.policies.views.tables import amount
from eval_metrics.present.formats import printable


def evaluation_text(evaluation: Evaluation) -> str:
    tables = [
        table_text(view.header, view.rows, title=view.title, numeric=view.header[view.labels :])
        for view in views.tables(evaluation)
    ]
    return "\n".join([_lines(views.subject(evaluation), views.headline(evaluation)), *tables])


def gate_text(result: GateResult) -> str:
    if result.passed:
        return _lines(f"Gate passed for {listed(result.checked, most=12)}.")
    return _lines(
        f"Gate failed, with {counted(len(result.violations), 'violation')}:",
        *(
            f"  {found.policy_name}: {found.metric} is {found.actual:.6g}, "
            f"{'over' if found.actual > found.threshold else 'under'} {found.threshold:g}"
            for found in result.violations
        ),
    )


def comparison_text(comparison: Comparison) -> str:
    counts = ", ".join(f"{count:,} {name}" for name, count in comparison.summary.items())
    shown, differing = len(comparison.diffs), sum(comparison.summary.values())
    return _lines(
        f"From {comparison.policy_a} (A) to {comparison.policy_b} (B): {counts}.",
        *(line for diff in comparison.diffs for line in _diff_lines(diff)),
        *(["", f"Listed: {shown:,} of {differing:,}."] if shown < differing else []),
    )


def validation_text(validation: Validation) -> str:
    errors, unlisted = validation.error_count, validation.error_count - len(validation.errors)
    return _lines(
        *(f"error: {problem}" for problem in validation.errors),
        f"{'Valid' if validation.valid else 'Not valid'}: "
        f"{counted(validation.sound_rows, 'sound row')}, {counted(errors, 'error')}"
        + (f" ({unlisted:,} not listed)." if unlisted else "."),
    )


def estimates_text(estimates: Estimates) -> str:
    named = [
        ("IPS", estimates.ips, ""),
        ("SNIPS", estimates.snips, "no row has any weight"),
        ("Doubly robust", estimates.dr, "needs --reward-model"),
    ]
    rows = [
        (name, amount(found.value), views.bounds(found)) if found else (name, None, reason)
        for name, found, reason in named
    ]
    summary = (
        f"{counted(estimates.n, 'row')}; effective sample size "
        f"{amount(estimates.effective_sample_size)}; largest weight {amount(estimates.max_weight)}."
    )
    header = ["Estimator", "Mean reward", "95% interval"]
    return _lines(summary, "") + table_text(header, rows, numeric=header[1:])


def _diff_lines(diff: ChangedRequest) -> Iterable[str]:
    def side(tool: str | None, success: bool, unsafe: bool) -> str:
        outcome = "unsafe" if unsafe else "success" if success else "failure"
        return f"{tool} ({outcome})" if tool else "(error)"

    return (
        "",
        f"{diff.classification}: {diff.request_id} ({diff.intent}), "
        f"cost {diff.cost_delta:+.4g}, latency {diff.latency_delta:+g} ms",
        f"  A: {side(diff.tool_a, diff.success_a, diff.unsafe_a)}",
        f"  B: {side(diff.tool_b, diff.success_b, diff.unsafe_b)}",
    )


def _lines(*lines: str) -> str:
    return "".join(printable(line) + "\n" for line in lines)
