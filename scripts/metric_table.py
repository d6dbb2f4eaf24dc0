"""Write the registry into the table of docs/specs/metrics.md: python scripts/metric_table.py."""

from pathlib import Path

from eval_metrics.analysis.explanation import Description
from eval_metrics.loom.facts import SCHEMA
from eval_metrics.loom.metrics import ALL_METRICS

PAGE = Path(__file__).parent.parent / "docs/specs/metrics.md"
START, END = "<!-- Written by scripts/metric_table.py. -->\n", "<!-- End of the table. -->\n"


def row(metric):
    marks = " †" * metric.our_reading + " ‡" * metric.needs_proof
    keys = ", ".join(f"`{column.partition('.')[2]}`" for column in metric.columns if "." in column)
    formula = metric.formula[0].upper() + metric.formula[1:]
    cells = [
        str(metric.number),
        metric.name + marks,
        " ".join(name[0].upper() for name in metric.sets),
        " ".join(filter(None, [f"{formula}.", keys and f"Keys: {keys}.", metric.caveat])),
        ", ".join(f"`{need}`" for need in metric.needs),
    ]
    return f"| {' | '.join(cells)} |\n"


def current_page():
    before, _, rest = PAGE.read_text("utf-8").partition(START)
    header = "| # | Metric | Sets | Definition | Reads |\n|--:|---|---|---|---|\n"
    rows = "".join(row(Description.of(metric, SCHEMA)) for metric in ALL_METRICS)
    return before + START + header + rows + END + rest.partition(END)[2]


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
