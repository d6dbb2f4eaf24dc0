"""The keys that are read from promptfoo's output."""

from typing import Any

from msgspec import Raw, Struct, field

_ERROR = 2  # the failureReason of a row that crashed; 1 is a failed assertion


class _Provider(Struct):
    id: str = "unknown"
    label: str | None = None


class PromptfooTest(Struct):
    description: str | None = None
    vars: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None
    assertions: Raw = field(default=Raw(b"null"), name="assert")


class PromptfooPrompt(Struct):
    """Its label is the template itself, unless the user gave it one."""

    label: Raw = Raw(b"null")


class PromptfooTokens(Struct):
    prompt: float | None = None
    completion: float | None = None


class _Assertion(Struct):
    passed: bool = field(default=False, name="pass")


class _Grading(Struct, rename="camel"):
    component_results: list[_Assertion] | None = None


class _Answer(Struct, rename="camel"):
    token_usage: PromptfooTokens | None = None


class PromptfooRow(Struct, rename="camel"):
    success: bool
    id: str | None = None
    provider: _Provider = field(default_factory=_Provider)
    prompt_idx: int = 0
    test_idx: int = 0
    prompt: PromptfooPrompt | str | None = None
    test_case: PromptfooTest = field(default_factory=PromptfooTest)
    vars: dict[str, Any] | None = None
    score: float | None = None
    named_scores: dict[str, float | None] | None = None
    failure_reason: int | None = None
    grading_result: _Grading | None = None
    cost: float | None = None
    latency_ms: float | None = None
    token_usage: PromptfooTokens | None = None
    response: _Answer | None = None

    @property
    def errored(self) -> bool:
        if self.failure_reason is None:  # as in older releases
            return not self.success and self.grading_result is None
        return self.failure_reason == _ERROR


class _Totals(Struct):
    successes: int | None = None
    failures: int | None = None
    errors: int = 0


class PromptfooSummary(Struct):
    results: list[PromptfooRow]
    stats: _Totals = field(default_factory=_Totals)


class _Options(Struct):
    repeat: int | None = None


class _Settings(Struct, rename="camel"):
    evaluate_options: _Options | None = None


class PromptfooExport(Struct, rename="camel"):
    results: PromptfooSummary
    runtime_options: _Options | None = None
    config: _Settings | None = None

    @property
    def repeats(self) -> int:
        options = self.runtime_options, self.config and self.config.evaluate_options
        return next((each.repeat for each in options if each and each.repeat), 1)
