"""numbers.tex: a macro for each cell, so that a paper's prose quotes its tables."""

import re
from collections.abc import Iterator, Sequence

from eval_metrics.report.exhibits.cells import Cell
from eval_metrics.report.exhibits.filling import Exhibit
from eval_metrics.report.exhibits.quantities import NULL, Quantity, p_text
from eval_metrics.report.latex.text import escape
from eval_metrics.report.units import PERCENT

_PREAMBLE = r"""% Written by eval-metrics. \input this file, then write \EvalMetric{KEY}
% for any key below. A key that is not here stops the compilation.
\providecommand*{\DefineEvalMetric}[2]{\expandafter\gdef\csname em:\detokenize{#1}\endcsname{#2}}
\providecommand*{\EvalMetric}[1]{\ifcsname em:\detokenize{#1}\endcsname
  \csname em:\detokenize{#1}\expandafter\endcsname
  \else\PackageError{eval-metrics}{No number \detokenize{#1}}{See numbers.tex for the keys.}\fi}
"""
_NOT_IN_KEYS = re.compile(r"[^A-Za-z0-9_.-]")


def macros(exhibits: Sequence[Exhibit]) -> str:
    lines = []
    for exhibit in exhibits:
        numbers = dict(pair for cell in exhibit.cells for pair in _numbers(exhibit, cell))
        lines.append(f"% {exhibit.stem}{', of synthetic data' * exhibit.synthetic}\n")
        lines += (f"\\DefineEvalMetric{{{key}}}{{{text}}}\n" for key, text in numbers.items())
    return _PREAMBLE + "".join(lines)


def _numbers(exhibit: Exhibit, cell: Cell) -> Iterator[tuple[str, str]]:
    values = (value for name, value in cell.group.items() if name not in exhibit.item.split_by)
    group = "/".join([exhibit.name, *map(_spelt, values)])
    key, quantity, compared = f"{group}/{cell.column.name}", exhibit.quantity(cell), cell.compared
    is_difference = compared is not None
    yield f"{group}/n", str(cell.runs)
    yield key, _amount(quantity, cell.value, is_difference, signed=is_difference)
    if cell.method:
        yield f"{key}/low", _amount(quantity, cell.low, is_difference)
        yield f"{key}/high", _amount(quantity, cell.high, is_difference)
    if cell.n is not None:
        yield f"{key}/n", str(cell.n)
    if compared:
        yield f"{key}/value", _amount(quantity, compared.value)
        yield f"{key}/baseline", _amount(quantity, compared.baseline_value)
        yield f"{key}/baseline_n", str(compared.baseline_n)
        yield f"{key}/p", escape(p_text(compared.p_adjusted))


def _spelt(value: str) -> str:
    """No two values share a key, and no key changes when other values come or go."""
    return _NOT_IN_KEYS.sub(lambda match: f"({ord(match[0]):X})", value)


def _amount(
    quantity: Quantity, value: float | None, is_difference: bool = False, *, signed: bool = False
) -> str:
    """With its unit, which may change with the data."""
    if value is None:
        return NULL
    symbol = "pp" if is_difference and quantity.symbol == PERCENT else quantity.symbol
    space = "" if symbol in ("", PERCENT, "×") else "\\,"
    return escape(quantity.text(value, signed=signed)) + space + escape(symbol)
