"""Read and check a log of decisions, in one pass."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import fields

import numpy as np

from eval_metrics.errors import InputError, nearest, quoted
from eval_metrics.files.documents import json_or_none
from eval_metrics.files.paths import StrPath
from eval_metrics.files.values import is_missing
from eval_metrics.policies.logs import cells
from eval_metrics.policies.logs.catalog import TOOL_SEPARATOR, Catalog
from eval_metrics.policies.logs.cells import ID_COLUMN, CellType, Piece, Problem
from eval_metrics.policies.logs.intents import refuse_slips
from eval_metrics.policies.logs.log import Log, Requests
from eval_metrics.stats.sample import Array

REQUIRED = (
    *(ID_COLUMN, "user_query", "intent", "available_tools", "chosen_tool", "oracle_tool"),
    *("success", "cost", "latency_ms", "requires_approval", "approval_granted", "unsafe_action"),
)
OFF_POLICY = {"propensity_score": cells.parse_propensity, "reward": cells.parse_reward}


def read_log(path: StrPath, catalog: Catalog) -> Log:
    """The whole log, or an InputError for its first problem."""
    reader = LogReader(catalog)
    reader.read(path, stop_at_problem=True)
    if reader.problems:
        raise InputError(
            f"{path}, {cells.first_of(reader.problems)} "
            "To list every problem, run eval-metrics policies validate."
        )
    return reader.log()


class LogReader:
    """A reader that gathers the sound rows of a log, and the problems of the others."""

    def __init__(self, catalog: Catalog) -> None:
        self.problems: list[Problem] = []
        self.sound_rows = 0
        self._catalog = catalog
        self._batches: dict[str, list[Array]] = defaultdict(list)
        self._line_of_id: dict[str, int] = {}
        self._has_off_policy = False
        boolean = CellType(cells.parse_boolean, bool)
        amount = CellType(cells.parse_amount, float)
        tool = CellType(self._parse_tool, int)
        self._types = {
            "intent": CellType(str),
            "available_tools": CellType(self._parse_tools),
            "chosen_tool": tool,
            "oracle_tool": tool,
            "success": boolean,
            "cost": amount,
            "latency_ms": amount,
            "requires_approval": boolean,
            "approval_granted": boolean,
            "unsafe_action": boolean,
        }
        self._off_policy_types = {
            name: CellType(_or_blank(parse), float) for name, parse in OFF_POLICY.items()
        }

    def read(self, path: StrPath, *, stop_at_problem: bool = False) -> None:
        """Raises InputError for what is wrong with the file as a whole."""
        for table in cells.read_in_pieces(
            path, REQUIRED, {*REQUIRED, *OFF_POLICY}, self._on_bad_row
        ):
            self._add(table)
            if self.problems and stop_at_problem:
                return
        cells.require_rows(path, self.sound_rows + len(self.problems))

    def log(self) -> Log:
        """The sound rows. It can be taken only once, as the reader lets go of them."""
        self._line_of_id.clear()
        values = {name: np.concatenate(self._batches.pop(name)) for name in list(self._batches)}
        ids = values.pop(ID_COLUMN).tolist()
        requests = Requests(*(values.pop(field.name).tolist() for field in fields(Requests)))
        if not self._has_off_policy:
            values = {name: values[name] for name in values.keys() - OFF_POLICY}
        log = Log(self._catalog, ids, requests, **values)
        refuse_slips(log)
        return log

    def _on_bad_row(self, line: int, message: str) -> None:
        self.problems.append(Problem(message, line))

    def _add(self, table: Piece) -> None:
        ids = cells.texts(table, ID_COLUMN)
        problems = self._id_problems(ids, table)
        batch = {name: kind.read(table, name, problems) for name, kind in self._types.items()}
        batch[ID_COLUMN] = np.array(ids, object)
        batch["user_query"] = np.array(cells.texts(table, "user_query"), object)
        # In JSON Lines, these two may first appear in a later batch.
        self._has_off_policy = OFF_POLICY.keys() <= table.columns.keys()
        for name, kind in self._off_policy_types.items():
            blank = np.full(len(table), math.nan)
            batch[name] = kind.read(table, name, problems) if self._has_off_policy else blank
        if problems:
            sound = ~np.isin(table.lines, [problem.line or 0 for problem in problems])
            batch = {name: values[sound] for name, values in batch.items()}
        for name, values in batch.items():
            self._batches[name].append(values)
        self.sound_rows += len(batch[ID_COLUMN])
        self.problems += problems

    def _id_problems(self, ids: list[str], table: Piece) -> list[Problem]:
        problems, unit = [], table.unit
        for request_id, line in zip(ids, np.asarray(table.lines).tolist(), strict=True):
            if not request_id:
                message = f"{ID_COLUMN} is blank. Give each request an id."
                problems.append(Problem(message, line, None, unit))
            elif (first := self._line_of_id.setdefault(request_id, line)) != line:
                message = f"{ID_COLUMN} is repeated from {unit} {first}. Log each request once."
                problems.append(Problem(message, line, cells.shown_id(request_id), unit))
        return problems

    def _parse_tool(self, name: str) -> int:
        if not name:
            raise ValueError("Name a tool.")
        if name not in self._catalog.positions:
            close = nearest(name, self._catalog.positions)
            hint = f" (the nearest is {quoted(close[0])})" if close else ""
            raise ValueError(
                f"The catalog has no tool {cells.quoted_cell(name)}{hint}. "
                "Correct the name, or give a --catalog that lists it."
            )
        return self._catalog.positions[name]

    def _parse_tools(self, cell: str) -> tuple[str, ...]:
        listed = json_or_none(cell) if cell.startswith("[") else None
        parts = map(str, listed) if isinstance(listed, list) else cell.split(TOOL_SEPARATOR)
        names = dict.fromkeys(filter(None, map(str.strip, parts)))
        if not names:
            raise ValueError(f"List the tools on offer, separated by {TOOL_SEPARATOR}.")
        # The catalog's own strings, so that a large log holds each name once.
        return tuple([self._catalog.tools[self._parse_tool(name)].name for name in names])


def _or_blank(parse: Callable[[str], float]) -> Callable[[str], float]:
    return lambda cell: math.nan if is_missing(cell) else parse(cell)
