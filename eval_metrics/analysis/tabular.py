"""What every result that is a table can be turned into."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from eval_metrics.errors import EvalMetricsError
from eval_metrics.present.formats import Cell, csv_text, html_table, json_text

if TYPE_CHECKING:
    import pandas


class Tabular(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""

    @abstractmethod
    def to_rows(self) -> tuple[list[str], list[list[Cell]]]:
        """The header and the rows that `--format csv` prints."""

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def to_csv(self) -> str:
        return csv_text(*self.to_rows())

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError as error:
            raise EvalMetricsError("to_pandas() needs pandas: pip install pandas.") from error
        header, rows = self.to_rows()
        return pandas.DataFrame(rows, columns=header)

    def _repr_html_(self) -> str:
        return html_table(*self.to_rows())
