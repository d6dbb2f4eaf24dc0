"""The keys that are read from Harbor's `result.json` files."""

from typing import Any

from msgspec import UNSET, Struct, UnsetType, field


class _Model(Struct):
    name: str


class _Agent(Struct):
    name: str = "unknown"
    version: str | None = None
    model_info: _Model | None = None


class _AgentSettings(Struct):
    kwargs: Any = None


class _TrialSettings(Struct):
    agent: _AgentSettings = field(default_factory=_AgentSettings)


class _Spent(Struct):
    n_input_tokens: int | None = None
    n_output_tokens: int | None = None
    cost_usd: float | None = None


class _Verdict(Struct):
    rewards: dict[str, float | None] | None = None


class _Exception(Struct):
    exception_type: str | None = None


class _Step(Struct):
    agent_result: _Spent | None = None
    exception_info: _Exception | None = None


class _Tally(Struct):
    metrics: list[dict[str, Any]] = []
    reward_stats: dict[str, dict[float, list[str]]] = {}


class _JobStats(Struct):
    n_cancelled_trials: int = 0
    evals: dict[str, _Tally] = {}


class HarborResult(_Step):
    """A job's file, which has `n_total_trials`, or else a trial's."""

    n_total_trials: int | None = None
    stats: _JobStats = field(default_factory=_JobStats)
    trial_results: "list[HarborResult] | None" = None
    task_name: str | None = None
    trial_name: str | None = None
    source: str | None = None
    config: _TrialSettings = field(default_factory=_TrialSettings)
    agent_info: _Agent = field(default_factory=_Agent)
    verifier_result: _Verdict | None = None
    step_results: list[_Step] | None = None
    reward_valid: bool | UnsetType = UNSET
    started_at: str | None = None
    finished_at: str | None = None

    @property
    def rewards(self) -> dict[str, float | None]:
        if self.reward_valid is False or self.verifier_result is None:
            return {}
        return self.verifier_result.rewards or {}

    @property
    def names(self) -> list[str]:
        """The agent, and its model if it has one."""
        model = self.agent_info.model_info
        return [self.agent_info.name, model.name] if model else [self.agent_info.name]
