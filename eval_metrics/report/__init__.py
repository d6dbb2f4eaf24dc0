"""From a campaign to a paper's tables and figures, and the proof that they follow from it."""

from eval_metrics.report.building import Report, build, demo
from eval_metrics.report.layout.items import DEFAULT_LAYOUT
from eval_metrics.report.provenance.outcome import Change, Revision, Verification
from eval_metrics.report.provenance.verification import verify

__all__ = [
    "DEFAULT_LAYOUT",
    "Change",
    "Report",
    "Revision",
    "Verification",
    "build",
    "demo",
    "verify",
]
