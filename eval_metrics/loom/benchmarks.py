"""Summary files from Loom's microbenchmarks."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, NamedTuple

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.tables import TextTable, read_table
from eval_metrics.files.values import read_amount, read_boolean, read_count
from eval_metrics.runs.digests import Digests

_WHOLE_UNITS = ("_ns", "_bps", "_bytes")

# One row: its figures, without those that it leaves empty.
Summary = dict[str, float]
Benchmark = dict[Any, Summary]


SWEEP_FIELDS = ("contexts", "tools_per_context", "artifact_size_bytes")
# What the scale sweep times at each point, and the unit that ends its columns' names.
SWEPT = {
    "driver_planning_overhead": "ns",
    "task_dispatch_latency": "ns",
    "routing_latency": "ns",
    "observer_overhead": "ns",
    "model_proxy_overhead_bench": "ns",
    "tunnel_overhead": "ns",
    "artifact_transfer_throughput": "bps",
}


class _Format(NamedTuple):
    """The columns of one kind of benchmark. `keys` tell its rows apart."""

    keys: tuple[str, ...]
    read_key: Callable[[str], Hashable | None]
    expected_key: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The column by which a file of this kind is known."""
        return self.keys[0]


FORMATS = {
    "tunnel": _Format(
        ("size_bytes",),
        read_count,
        "a whole number",
        ("latency_p50_ns", "latency_p95_ns", "throughput_p50_bps", "throughput_p95_bps"),
    ),
    "observer": _Format(
        ("no_observer",),
        read_boolean,
        "true or false",
        ("p50_ns", "p95_ns"),
        ("cpu_pct", "mem_bytes"),
    ),
    "proxy": _Format(
        ("path",),
        lambda text: text.lower() if text.lower() in ("proxy", "direct") else None,
        "proxy or direct",
        ("p50_ns", "p95_ns"),
        ("first_token_p50_ns", "first_token_p95_ns", "tokens_per_sec_p50", "tokens_per_sec_p95"),
    ),
    "sweep": _Format(
        SWEEP_FIELDS,
        read_count,
        "a whole number",
        (),
        tuple(f"{name}_p{at}_{unit}" for name, unit in SWEPT.items() for at in (50, 95)),
    ),
}


def read_benchmarks(paths: list[Path], digests: Digests | None) -> dict[str, Benchmark]:
    benchmarks: dict[str, Benchmark] = {}
    sources: dict[str, Path] = {}
    for path in paths:
        table = read_table(path, [form.key for form in FORMATS.values()])
        if digests:
            digests.add_rows(table)
        keyed = [kind for kind, form in FORMATS.items() if form.key in table.columns]
        kind = max(keyed, key=lambda name: table.columns.keys() >= set(FORMATS[name].required))
        if sources.setdefault(kind, path) != path:
            raise InputError(
                f"{sources[kind]} and {path} are both {kind} benchmarks, and percentiles cannot "
                "be pooled. Give one."
            )
        benchmarks[kind] = _summaries(table, FORMATS[kind])
    return benchmarks


def _summaries(table: TextTable, form: _Format) -> Benchmark:
    table.require([*form.keys, *form.required, "samples"])
    figures = [name for name in form.required + form.optional if name in table.columns]
    cells = {
        name: table.number_cells(name, usually_whole=name.endswith(_WHOLE_UNITS))
        for name in figures
    } | {name: table.columns[name] for name in (*form.keys, "samples")}

    def read(name: str, row: int, reader: Callable[[str], Any], expected: str) -> Any:
        text = cells[name][row] or ""
        if (value := reader(text)) is None:
            raise InputError(f"{table.place(row)}: {name} is {quoted(text)}. Write {expected}.")
        return value

    summaries: Benchmark = {}
    for row in range(len(table.lines)):
        parts = tuple(read(name, row, form.read_key, form.expected_key) for name in form.keys)
        key = parts if len(parts) > 1 else parts[0]
        if key in summaries:
            which = ", ".join(f"{name} {quoted(cells[name][row])}" for name in form.keys)
            raise InputError(
                f"{table.place(row)}: a second row with {which}, and percentiles cannot "
                "be pooled. Keep one."
            )
        summaries[key] = {"samples": read("samples", row, read_count, "a whole number")} | {
            name: read(name, row, read_amount, "a number, 0 or more")
            for name in figures
            if cells[name][row] or name in form.required
        }
    return summaries
