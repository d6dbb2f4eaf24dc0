"""Numbers from the evidence of AI-agent experiments: right, or null with the reason."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eval_metrics.errors import EvalMetricsError, FilterError, InputError, WriteError
from eval_metrics.version import __version__

if TYPE_CHECKING:
    from eval_metrics.analysis.comparison import Comparison, compare
    from eval_metrics.analysis.explanation import Explanation, explain
    from eval_metrics.analysis.extraction import Extraction, extract
    from eval_metrics.analysis.gating import Verdict, gate
    from eval_metrics.analysis.planning import Plan, plan
    from eval_metrics.analysis.ranking import Ranking, rank

__all__ = [
    "Comparison",
    "EvalMetricsError",
    "Explanation",
    "Extraction",
    "FilterError",
    "InputError",
    "Plan",
    "Ranking",
    "Verdict",
    "WriteError",
    "__version__",
    "compare",
    "explain",
    "extract",
    "gate",
    "plan",
    "rank",
]

# Loaded on first use, so that --help does not wait for NumPy.
_MODULE_OF = {
    **dict.fromkeys(["compare", "Comparison"], "comparison"),
    **dict.fromkeys(["explain", "Explanation"], "explanation"),
    **dict.fromkeys(["extract", "Extraction"], "extraction"),
    **dict.fromkeys(["gate", "Verdict"], "gating"),
    **dict.fromkeys(["plan", "Plan"], "planning"),
    **dict.fromkeys(["rank", "Ranking"], "ranking"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.analysis.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
