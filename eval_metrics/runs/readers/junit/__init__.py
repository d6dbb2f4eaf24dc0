"""JUnit XML, as pytest and most other test runners write it. Each test case is a run."""

import re
from collections import Counter
from pathlib import Path
from xml.parsers import expat

from eval_metrics.files.paths import reading, require_regular_file
from eval_metrics.files.values import read_amount, read_count, read_number
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.junit.parser import BLOCK_BYTES, Element, JunitParser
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
from eval_metrics.runs.readers.outline import Outline

_SUITE_TAG = re.compile(rb"<(?:\w+:)?testsuite")
_ANY_TAG = re.compile(rb"<[^?!<>][^<>]*>")
_GROUPED_SECONDS = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+\.[0-9]+")  # Surefire's 1,234.5


def _knows(file: Outline) -> bool:
    with reading(file.path):
        require_regular_file(file.path, file.path.stat())
        with open(file.path, "rb") as opened:
            # Without its zero bytes, the markup of UTF-16 reads as ASCII.
            start = opened.read(BLOCK_BYTES).replace(b"\0", b"")
    # A runner that is killed leaves a file without any element.
    return bool(_SUITE_TAG.search(start)) or not _ANY_TAG.search(start)


def _read(path: Path, score: str | None) -> Logs:
    parser = JunitParser(path)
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
    systems: dict[str | None, list[Element]] = {}
    for case in parser.cases:
        name = case.properties.get("system") or case.properties.get("model")
        systems.setdefault(name or None, []).append(case)
    if len(systems.keys() - {None}) == 1:  # a test that failed in setup recorded no property
        systems = {next(filter(None, systems)): parser.cases}
    for system, own in systems.items():
        log = HarnessLog(path, [path], system=system, scores=list(numbers))
        log.lacks_score = score is not None and score not in numbers
        ran = [pair for pair in zip(own, _task_ids(own), strict=True) if not _was_skipped(pair[0])]
        if not log.lacks_score:
            log.runs = [_run(case, task, chosen, chosen in numbers) for case, task in ran]
        if ran:
            yield log
    if not cases:
        parser.notices.append(checks.unfinished(path, "has no test that ran"))
    yield HarnessLog(path, [path], notices=parser.notices[:1])


def _was_skipped(case: Element) -> bool:
    if case.inside["failure"] or case.inside["error"]:
        return False
    return bool(case.inside["skipped"]) or case.attributes.get("status") in ("notrun", "disabled")


def _task_ids(cases: list[Element]) -> list[str]:
    """Tests of one name in different suites, as for two browsers, are different tasks."""
    names = [case.name for case in cases]
    if len(set(names)) == len(names):
        return names
    keys = list(zip(names, (case.properties.get("dataset") for case in cases), strict=True))
    for with_hosts in (False, True):
        suites = [_suite_name(case, with_hosts=with_hosts) for case in cases]
        places = Counter(key for key, _ in set(zip(keys, suites, strict=True)))
        names = [
            f"{suite}::{case.name}" if places[key] > 1 else name
            for case, key, suite, name in zip(cases, keys, suites, names, strict=True)
        ]
        keys = [(name, dataset) for name, (_, dataset) in zip(names, keys, strict=True)]
    return names


def _suite_name(case: Element, *, with_hosts: bool) -> str:
    """Playwright gives its project as the host, whereas pytest's is a machine that ran a repeat."""
    return "/".join(
        f"{name}@{host}" if with_hosts and host and name != "pytest" else name
        for name, host in case.suites
    )


def _run(case: Element, task: str, score: str, has_scores: bool) -> LoggedRun:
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
        task_id=task,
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
