"""What every result can be turned into."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from eval_metrics.errors import EvalMetricsError
from eval_metrics.present.formats import Scalar, csv_text, json_text

if TYPE_CHECKING:
    import pandas

    from eval_metrics.present.view import View


class Result(ABC):
    """The outcome of a command: unrounded data for programs, and a view for people."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""

    @abstractmethod
    def view(self) -> "View":
        """What the formats for people show."""

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        """The header and the rows that `--format csv` prints. Those of a gate are its checks."""
        checks = self.view().checks
        return ["check", "passed", "detail"], [[c.name, c.passed, c.detail] for c in checks]

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def to_csv(self) -> str:
        return csv_text(*self.to_rows())

    def to_text(self) -> str:
        from eval_metrics.present.text import view_text

        return view_text(self.view())

    def to_markdown(self) -> str:
        from eval_metrics.present.markdown import view_markdown

        return view_markdown(self.view())

    def to_junit(self) -> str:
        from eval_metrics.present.junit import view_junit

        return view_junit(self.view())

    def to_html(self) -> str:
        """A whole page, which needs no other file."""
        from eval_metrics.present.page import view_page

        return view_page(self.view())

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError as error:
            raise EvalMetricsError("to_pandas() needs pandas: pip install pandas.") from error
        header, rows = self.to_rows()
        return pandas.DataFrame(rows, columns=header)

    def _repr_html_(self) -> str:
        from eval_metrics.present.page import view_fragment

        return view_fragment(self.view())
