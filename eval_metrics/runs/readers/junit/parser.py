"""The suites and cases of a JUnit file, parsed within limits and without their text."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from eval_metrics.errors import InputError
from eval_metrics.files.paths import reading
from eval_metrics.files.values import read_count
from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.outline import require_size

MAX_XML_BYTES = 512 << 20
MAX_TAG_BYTES = 16 << 20
MAX_XML_DEPTH = 100

BLOCK_BYTES = 1 << 20
_SUITES = ("testsuites", "testsuite")
_BAD_STATUSES = {"fail": "failure", "failed": "failure", "error": "error"}


@dataclass
class Element:
    """A suite or a test case, with a count of the elements of each name inside it.

    `suites` has the name and the host of each suite that it is in.
    """

    attributes: dict[str, str]
    properties: dict[str, str] = field(default_factory=dict)
    inside: Counter[str] = field(default_factory=Counter)
    suites: tuple[tuple[str, str], ...] = ()
    is_case: bool = False

    @property
    def name(self) -> str:
        return "::".join(filter(None, map(self.attributes.get, ("classname", "name"))))


class JunitParser:
    """Keeps the attributes of suites and cases. Their text, which holds the output, is dropped."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cases: list[Element] = []
        self.notices: list[Notice] = []
        self._open: list[Element] = []
        self._depth = 0

    def parse(self) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._refuse_declaration
        with reading(self.path), open(self.path, "rb") as file:
            require_size(self.path, self.path.stat().st_size, MAX_XML_BYTES)
            while block := file.read(BLOCK_BYTES):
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
        outer = self._open[-1] if self._open else Element({})
        if tag == "failure" or tag == "error":
            if not outer.is_case:
                how = "has a suite that failed outside its tests"
                self.notices.append(checks.unfinished(self.path, how))
            outer.inside["teardown"] += attributes.get("message", "").startswith(
                "failed on teardown"
            )
        outer.inside[tag] += 1
        if tag == "property" and "name" in attributes:
            outer.properties[attributes["name"]] = attributes.get("value", "")
        elif tag == "testcase":
            case = Element(attributes, dict(outer.properties), suites=outer.suites, is_case=True)
            self._open.append(case)
        elif tag in _SUITES:
            name, host = attributes.get("name", ""), attributes.get("hostname", "")
            suites = (*outer.suites, (name, host)) if tag == "testsuite" else outer.suites
            properties = outer.properties | {"suite": name}
            self._open.append(Element(attributes, properties, suites=suites))

    def _end(self, tag: str) -> None:
        self._depth -= 1
        tag = tag.rpartition(":")[2]
        if tag != "testcase" and tag not in _SUITES:
            return
        element = self._open.pop()
        status = element.attributes.get("status")
        if element.is_case and status in _BAD_STATUSES and not element.inside["error"]:
            element.inside[_BAD_STATUSES[status]] = 1
        if self._open:
            self._open[-1].inside.update(element.inside)
        if tag != "testcase":
            self.notices += self._count_notices(element)
        elif element.inside["teardown"] and self._repeats_last(element):
            pass  # pytest writes a failed test again if its teardown fails too
        else:
            self.cases.append(element)

    def _repeats_last(self, case: Element) -> bool:
        last = self.cases[-1] if self.cases else Element({})
        return bool(last.inside["failure"]) and (last.name, last.suites) == (case.name, case.suites)

    def _count_notices(self, suite: Element) -> list[Notice]:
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
