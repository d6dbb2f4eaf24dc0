"""Write the registry into the table of docs/specs/metrics.md: python scripts/metric_table.py."""

from pathlib import Path

from eval_metrics.analysis.explanation import Description
from eval_metrics.loom.facts import SCHEMA
from eval_metrics.loom.metrics import ALL_METRICS

PAGE = Path(__file__).parent.parent / "docs/specs/metrics.md"
START, END = "<!-- Written by scripts/metric_table.py. -->\n", "<!-- End of the table. -->\n"
HEADER = "| # | Metric | Sets | Better | Definition | Reads |\n|--:|---|---|---|---|---|\n"
BETTER = {True: "higher", False: "lower", None: "depends on the key"}


def row(metric):
    described = Description.of(metric, SCHEMA)
    marks = {"†": described.our_reading, "‡": described.needs_proof}
    keys = ", ".join(f"`{name.partition('.')[2]}`" for name in described.columns if "." in name)
    formula = metric.formula[0].upper() + metric.formula[1:]
    cells = [
        str(metric.number),
        " ".join([metric.name, *filter(marks.get, marks)]),
        " ".join(name[0].upper() for name in metric.sets),
        BETTER[metric.higher_is_better],
        " ".join(filter(None, [f"{formula}.", keys and f"Its keys are {keys}.", metric.caveat])),
        ", ".join(f"`{need}`" for need in described.needs),
    ]
    return f"| {' | '.join(cells)} |\n"


def current_page():
    before, _, rest = PAGE.read_text("utf-8").partition(START)
    rows = "".join(map(row, ALL_METRICS))
    return before + START + HEADER + rows + END + rest.partition(END)[2]


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
