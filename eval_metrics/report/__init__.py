"""From a campaign to a paper's tables and figures, and the proof that they follow from it."""

from eval_metrics.report.building import DEFAULT_LAYOUT, Report, build, default_layout, demo
from eval_metrics.report.provenance.outcome import Discrepancy, Revision, Verification
from eval_metrics.report.provenance.verification import verify

__all__ = [
    "DEFAULT_LAYOUT",
    "Discrepancy",
    "Report",
    "Revision",
    "Verification",
    "build",
    "default_layout",
    "demo",
    "verify",
]
