"""The design of the synthetic campaign: its workloads, its configurations and their runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, product


@dataclass(frozen=True)
class Workload:
    """A task of the main matrix, and the family of E4 that is like it."""

    name: str
    family: str
    context: str
    tool: str
    seconds: float
    ease: float


@dataclass(frozen=True)
class Configuration:
    """A system under test. Its numbers are chances from 0 to 1, but for `slowdown`."""

    name: str
    success: float = 0.95
    routed_well: float = 0.95
    checks_first: float = 0.7
    keeps_contract: float = 0.96
    reuses: float = 0.95
    slowdown: float = 1.0

    @property
    def is_baseline(self) -> bool:
        """Whether it works without Loom, and so without an observer."""
        return self.name != "full_loom" and not self.name.startswith("No")


WORKLOADS = (
    Workload("code-change", "log-parser", "linux-server", "git", 60, 1.0),
    Workload("data-processing", "csv-profiler", "linux-server", "python", 110, 0.95),
    Workload("windows-build", "policy-checker", "windows-desktop", "msbuild", 150, 0.85),
    Workload("format-conversion", "image-metadata", "sandbox", "node", 45, 1.0),
    Workload("private-model", "api-wrapper", "gpu-server", "curl", 80, 0.9),
)
CONFIGURATIONS = (
    Configuration("full_loom"),
    Configuration("NoCapabilityDiscovery", 0.7, routed_well=0.5, checks_first=0.3, slowdown=1.3),
    Configuration("NoObserver", 0.9, keeps_contract=0.85, reuses=0.3),
    Configuration("NoTypedContracts", 0.8, checks_first=0.3, keeps_contract=0.75),
    Configuration("NoContractFormalization", 0.8, checks_first=0.35, keeps_contract=0.8),
    Configuration("NoDryRun", 0.75, checks_first=0.05),
    Configuration("NoUserPromotionPath", 0.9, reuses=0.05),
    Configuration("NoAcceptanceGate", 0.65),
    Configuration("NoRegistryLookup", 0.9, reuses=0.15),
    Configuration("manual_ssh", 0.75, 0.8, 0.1, 0.8, 0.05, slowdown=2.6),
    Configuration("single_machine", 0.45, 0.35, 0.1, 0.8, 0.05, slowdown=1.2),
    Configuration("cloud_sandbox", 0.55, 0.45, 0.1, 0.85, 0.05, slowdown=1.5),
)

_FAULTS = ("missing_file", "wrong_version", "forbidden_cred", "driver_restart")
_E4_CONFIGURATIONS = ("full_loom", "NoUserPromotionPath", "NoAcceptanceGate", "NoRegistryLookup")
_REUSE_TASKS = ("reuse-1", "reuse-2", "reuse-3")
# A is done ad hoc, B promotes a script to a tool, and C may reuse that tool.
TASKS_OF_STAGE = {"A": _REUSE_TASKS, "B": ("first-task",), "C": _REUSE_TASKS}


@dataclass(frozen=True)
class Assignment:
    """What one run is to do. Only a run of E4 has a `task`."""

    workload: Workload
    configuration: Configuration
    repeat: int = 0
    fault: str = ""
    stage: str = ""
    task: str = ""


def matrix_plans() -> Iterator[Assignment]:
    """Every workload under every configuration, again and again."""
    for repeat in count():
        for configuration, (at, workload) in product(CONFIGURATIONS, enumerate(WORKLOADS)):
            yield Assignment(workload, configuration, repeat, _FAULTS[(repeat + at) % len(_FAULTS)])


def e4_plans() -> Iterator[Assignment]:
    configurations = [each for each in CONFIGURATIONS if each.name in _E4_CONFIGURATIONS]
    for configuration, workload in product(configurations, WORKLOADS):
        for stage, tasks in TASKS_OF_STAGE.items():
            yield from (
                Assignment(workload, configuration, stage=stage, task=task) for task in tasks
            )
