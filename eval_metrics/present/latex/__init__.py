"""Tables and figures as LaTeX floats, which need no packages but booktabs and graphicx."""

from eval_metrics.present.latex.floats import figure_latex, inputs_latex, table_latex

__all__ = ["figure_latex", "inputs_latex", "table_latex"]
