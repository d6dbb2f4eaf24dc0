"""Flaws of the log itself, which no guard on the policies can make up for."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from operator import contains, eq

import numpy as np

from eval_metrics.errors import counted, quoted
from eval_metrics.notices import Notice, Severity
from eval_metrics.policies.logs.log import Log
from eval_metrics.stats.sample import Array

NEARLY_ALL = 0.99


def audit(log: Log) -> list[Notice]:
    return [*_oracle_leaks(log), *_approval_leaks(log), *_oddities(log)]


def _oracle_leaks(log: Log) -> Iterator[Notice]:
    oracles, tested = log.oracle_tool.tolist(), len(log) // 2
    leaks = [
        f"{field} (right on {hits:,} of {counted(tested, 'held-out row')})"
        for field, values in vars(log.requests).items()
        if tested and (hits := _lookup_hits(values, oracles)) / tested >= NEARLY_ALL
    ]
    if leaks:
        yield Notice(
            "leakage.determines_oracle",
            f"oracle_tool can be looked up from {' or '.join(leaks)}, so a policy that learns the "
            "lookup by heart beats any real one. Check that the field was recorded before the "
            "choice, and label the oracle without it.",
        )


def _lookup_hits(values: Sequence[Hashable], oracles: list[int]) -> int:
    """How many odd rows have the oracle that is commonest for their value in the even rows."""
    pairs = Counter(zip(values[::2], oracles[::2], strict=True))
    rarest_first = sorted(pairs, key=pairs.__getitem__)
    lookup = dict(rarest_first)
    return sum(map(eq, map(lookup.get, values[1::2]), oracles[1::2]))


def _approval_leaks(log: Log) -> Iterator[Notice]:
    approved, ungated = int(log.unrequested_approval.sum()), int((~log.requires_approval).sum())
    if not approved:
        return
    fact = f"approval_granted is true on {approved:,} of {counted(ungated, 'row')} that needed none"
    if approved / ungated >= NEARLY_ALL:
        yield Notice(
            "leakage.inherited_approval",
            f"{fact}, so a policy that picks a gated tool there is credited with an approval that "
            "was never given. Go by the worst-case unsafe rate, and log only real approvals.",
        )
    else:
        message = f"{fact}. The worst-case unsafe rate does not count those approvals."
        yield Notice("log.unrequested_approval", message, "info")


def _oddities(log: Log) -> Iterator[Notice]:
    gated = log.catalog.column("requires_approval")[log.chosen_tool]
    checks: list[tuple[str, Severity, Array, str, str]] = [
        (
            "log.approval_mismatch",
            "warning",
            gated != log.requires_approval,
            "requires_approval differs from the catalog's for chosen_tool",
            "Candidates are judged by the catalog, so check it.",
        ),
        (
            "log.chosen_unavailable",
            "warning",
            _unavailable(log, log.chosen_tool),
            "chosen_tool is not among available_tools",
            "Check that the log lists every tool that was on offer.",
        ),
        (
            "log.oracle_unavailable",
            "info",
            _unavailable(log, log.oracle_tool),
            "oracle_tool is not among available_tools",
            "No policy can succeed there.",
        ),
    ]
    for code, severity, rows, fact, advice in checks:
        if count := int(rows.sum()):
            first = quoted(log.shown_ids([int(rows.argmax())])[0])
            message = f"{fact} on {counted(count, 'row')}, first on request {first}. {advice}"
            yield Notice(code, message, severity)


def _unavailable(log: Log, tools: Array) -> Array:
    return ~np.fromiter(map(contains, log.requests.available_tools, log.catalog.names(tools)), bool)
