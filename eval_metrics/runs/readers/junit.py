"""JUnit XML, as pytest and most other test runners write it. Each test case is a run."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from eval_metrics.errors import InputError
from eval_metrics.files.paths import reading, require_regular_file
from eval_metrics.files.values import read_amount, read_count, read_number
from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.log import (
    HarnessLog,
    LoggedRun,
    Logs,
    Reader,
    UnusableLogError,
    each_file,
    labels_in,
    measured,
    measured_tokens,
)
from eval_metrics.runs.readers.outline import Outline, require_size

MAX_XML_BYTES = 512 << 20
MAX_TAG_BYTES = 16 << 20
MAX_XML_DEPTH = 100

_BLOCK_BYTES = 1 << 20
_SUITES = ("testsuites", "testsuite")
_SUITE_TAG = re.compile(rb"<(?:\w+:)?testsuite")
_GROUPED_SECONDS = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+\.[0-9]+")  # Surefire's 1,234.5


@dataclass
class _Element:
    """A suite or a test case, with a count of the elements of each name inside it."""

    attributes: dict[str, str]
    properties: dict[str, str] = field(default_factory=dict)
    inside: Counter[str] = field(default_factory=Counter)


class _JunitParser:
    """Keeps the attributes of suites and cases. Their text, which holds the output, is dropped."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cases: list[_Element] = []
        self.notices: list[Notice] = []
        self._open: list[_Element] = []
        self._depth = 0

    def parse(self) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._refuse_declaration
        with reading(self.path), open(self.path, "rb") as file:
            require_size(self.path, self.path.stat().st_size, MAX_XML_BYTES)
            while block := file.read(_BLOCK_BYTES):
                parser.Parse(block)
                unparsed = file.tell() - parser.CurrentByteIndex
                require_size(f"{self.path}, in one tag", unparsed, MAX_TAG_BYTES)
            parser.Parse(b"", True)

    def _refuse_declaration(self, *_: object) -> None:
        raise InputError(
            f"{self.path}: declares XML entities or defaults, which can expand without limit. "
            "No test runner writes them: remove the DOCTYPE."
        )

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_XML_DEPTH:
            raise InputError(
                f"{self.path}: is nested deeper than the limit of {MAX_XML_DEPTH}. Flatten it."
            )
        tag = tag.rpartition(":")[2]
        outer = self._open[-1] if self._open else _Element({})
        if tag == "failure" or tag == "error":
            outer.inside["teardown"] += attributes.get("message", "").startswith(
                "failed on teardown"
            )
        outer.inside[tag] += 1
        if tag == "property" and "name" in attributes:
            outer.properties[attributes["name"]] = attributes.get("value", "")
        elif tag == "testcase":
            self._open.append(_Element(attributes, dict(outer.properties)))
        elif tag in _SUITES:
            suite = {"suite": attributes.get("name", "")}
            self._open.append(_Element(attributes, outer.properties | suite))

    def _end(self, tag: str) -> None:
        self._depth -= 1
        tag = tag.rpartition(":")[2]
        if tag != "testcase" and tag not in _SUITES:
            return
        element = self._open.pop()
        if self._open:
            self._open[-1].inside.update(element.inside)
        if tag != "testcase":
            self.notices += self._count_notices(element)
        elif element.inside["teardown"] and self._repeats_last(element):
            pass  # pytest writes a failed test again if its teardown fails too
        else:
            self.cases.append(element)

    def _repeats_last(self, case: _Element) -> bool:
        last = self.cases[-1] if self.cases else _Element({})
        return bool(last.inside["failure"]) and _task_id(last) == _task_id(case)

    def _count_notices(self, suite: _Element) -> list[Notice]:
        tests, failures, errors = (
            read_count(suite.attributes.get(name, "")) or 0
            for name in ("tests", "failures", "errors")
        )
        if tests > suite.inside["testcase"]:
            cases = suite.inside["testcase"]
            message = (
                f"{self.path} holds only {cases:,} of its {tests:,} tests. If the others are "
                "subtests, which pytest counts but does not list, --allow-partial accepts it."
            )
            return [Notice("runs.log_unfinished", message, partial=True)]
        found = suite.inside["failure"] + suite.inside["error"]
        if failures + errors > found:
            return checks.disagreement(self.path, "failures and errors", failures + errors, found)
        return []


def _knows(file: Outline) -> bool:
    with reading(file.path):
        require_regular_file(file.path, file.path.stat())
        with open(file.path, "rb") as opened:
            # Without its zero bytes, the markup of UTF-16 reads as ASCII.
            return bool(_SUITE_TAG.search(opened.read(_BLOCK_BYTES).replace(b"\0", b"")))


def _read(path: Path, score: str | None) -> Logs:
    parser = _JunitParser(path)
    try:
        parser.parse()
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise UnusableLogError(
            path,
            f"is not well-formed XML ({error}). If it is still being written, wait for it; "
            "otherwise run the tests again.",
        ) from error
    cases = [case for case in parser.cases if not _was_skipped(case)]
    chosen = score or "score"
    numbers = {n: 0 for c in cases for n, v in c.properties.items() if read_number(v) is not None}
    systems: dict[str | None, list[_Element]] = {}
    for case in cases:
        name = case.properties.get("system") or case.properties.get("model")
        systems.setdefault(name or None, []).append(case)
    if len(systems.keys() - {None}) == 1:  # a test that failed in setup recorded no property
        systems = {next(filter(None, systems)): cases}
    for system, own in systems.items():
        log = HarnessLog(path, [path], system=system, scores=list(numbers))
        log.lacks_score = score is not None and score not in numbers
        log.runs = (
            [] if log.lacks_score else [_run(case, chosen, chosen in numbers) for case in own]
        )
        yield log
    if not cases:
        parser.notices.append(checks.unfinished(path, "has no test that ran"))
    yield HarnessLog(path, [path], notices=parser.notices[:1])


def _was_skipped(case: _Element) -> bool:
    if case.inside["failure"] or case.inside["error"]:
        return False
    return bool(case.inside["skipped"]) or case.attributes.get("status") in ("notrun", "disabled")


def _task_id(case: _Element) -> str:
    return "::".join(filter(None, map(case.attributes.get, ("classname", "name"))))


def _run(case: _Element, score: str, has_scores: bool) -> LoggedRun:
    properties = case.properties
    errored = bool(case.inside["error"]) and not case.inside["failure"]
    passed = None if errored else not case.inside["failure"]
    time = case.attributes.get("time", "")
    seconds = read_amount(time.replace(",", "") if _GROUPED_SECONDS.fullmatch(time) else time)
    input_tokens, output_tokens = measured_tokens(
        *(
            read_count(properties.get(f"model_{kind}") or properties.get(kind, ""))
            for kind in ("input_tokens", "output_tokens")
        )
    )
    value = read_number(properties.get(score, "")) if has_scores else float(bool(passed))
    return LoggedRun(
        task_id=_task_id(case),
        dataset=properties.get("dataset"),
        passed=passed,
        score=None if errored else value,
        errored=errored,
        cost_usd=measured(read_amount(properties.get("cost_usd", ""))),
        model_input_tokens=input_tokens,
        model_output_tokens=output_tokens,
        duration_ms=None if seconds is None else seconds * 1000,
        metadata=labels_in(
            {name: case.attributes.get(name) for name in ("classname", "name", "file")} | properties
        ),
    )


READER = Reader(_knows, each_file(_read))
