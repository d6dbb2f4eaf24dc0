"""Put the golden questions to users' code, and describe what came back without their text."""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from eval_metrics.errors import InputError, listed
from eval_metrics.files.user_code import (
    Calls,
    PrivacyFilter,
    Receipt,
    Runner,
    Step,
    accepts,
)
from eval_metrics.files.user_code.privacy import PRIVATE_RUN_WORDS
from eval_metrics.notices import Notice
from eval_metrics.routes.golden.labels import folded
from eval_metrics.routes.golden.questions import GoldenSet, Question
from eval_metrics.routes.reports.report import about
from eval_metrics.routes.reports.stored import call_key, finished_calls

Function = Callable[..., Any]
Progress = Callable[[float], None]


@dataclass(frozen=True)
class Replies:
    """The outcome of asking each question, with the receipt by which it can be resumed."""

    calls: Calls
    receipt: Receipt
    notices: list[Notice]


def job_name(*inputs: object) -> str:
    """What names a command's saved calls. Objects are left out, since their text varies."""
    return " ".join(part for part in inputs if isinstance(part, str))


def ask(
    runner: Runner, steps: Sequence[Step], questions: Sequence[Question], setting: str
) -> Replies:
    """`setting` is whatever bears on the replies, beside the code and the questions."""
    runner.resume_from(finished_calls)
    calls = runner.run(steps, questions, key=_key, name=setting)
    notices = runner.notices()
    for step in steps:
        failed = {
            questions[at].id: str(failure)
            for at, failure in calls.failures.items()
            if failure.who == step.who
        }
        notices += _failure_notices(step.who, failed)
    return Replies(calls, runner.receipt(), notices)


class Withholding:
    """The filter on all text that users' code hands back for a report."""

    def __init__(self, golden: GoldenSet) -> None:
        texts = (text for question in golden.questions for text in question.private_texts())
        self._any_question = PrivacyFilter(texts, short_texts=False)
        self._known_routes = {
            folded(route) for question in golden.questions for route in question.accepted_routes
        }

    def text(self, text: str, question: Question | None = None) -> str:
        """Of the question that was asked, even a short text or a rewritten one is withheld."""
        text = self._any_question(text)
        if not text or question is None:
            return text
        own = [one for one in question.private_texts() if len(one.split()) < PRIVATE_RUN_WORDS]
        own += filter(None, [question.rewritten])
        return PrivacyFilter(own)(text) if own else text

    def route(self, route: str, question: Question) -> str:
        return route if folded(route) in self._known_routes else self.text(route, question)


def checked_function(target: object, option: str, second: str) -> Function:
    """A function of a question and one more argument, so that no run is spent on a wrong one."""
    if inspect.isclass(target) or not callable(target) or not accepts(target, "question", second):
        raise InputError(
            f"{option}: cannot be called as (question, {second}). "
            "Name a function with those two parameters, or wrap yours in one."
        )
    return target


def code_files(*given: object) -> list[str]:
    """The files below the working folder that these names may load, for no output to replace."""
    files = []
    for location in (name.rpartition(":")[0] for name in given if isinstance(name, str)):
        module = location.replace(".", "/")
        files += [location, f"{module}.py", f"{module}/__init__.py"]
    return files


def _key(question: Question) -> str:
    return call_key(question.id, question.wording_digest(), question.checks_digest())


def _failure_notices(who: str, errors: dict[str, str]) -> list[Notice]:
    causes = listed(cause for cause, _ in Counter(errors.values()).most_common())
    logs = "--show-answerer-logs" if who == "answerer" else "--show-router-logs"
    return about(
        list(errors),
        f"{who}.error",
        f"The {who} failed on {{}}, and each counts as a miss: {causes}. Add {logs} to see why, "
        "or --retries if the failures pass. With --output, --resume asks only these again.",
    )
