"""The figures that the methods must reach, and the tables that show them."""

import math

from eval_metrics.present.markdown import table_markdown
from eval_metrics.present.table import Table

FULL_REPEATS = 2000
COVERAGE = 0.92
FALSE_POSITIVES = 0.065


class Promises:
    """Collects the settings that miss their figure. Only a short run is allowed for its noise."""

    def __init__(self, repeats):
        self.repeats, self.missed = repeats, []
        self.slack = 0 if repeats >= FULL_REPEATS else 1 / math.sqrt(repeats)

    def at_least(self, limit, found, setting):
        if not found >= limit - self.slack:
            self.missed.append(f"{setting}: {found:.3f} is under {limit}")
        return found

    def at_most(self, limit, found, setting):
        if not found <= limit + self.slack:
            self.missed.append(f"{setting}: {found:.3f} is over {limit}")
        return found


def holds(low, high, truth):
    return (low is None or low <= truth) and (high is None or truth <= high)


def show(headings, rows):
    print(table_markdown(Table.of(headings, rows)), flush=True)
