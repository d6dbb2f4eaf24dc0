"""The rows of the benchmark: each job of ours, and what it is held against."""

from benchmarks.jobs import HERE, Baseline, Case, Job, ours, python, script

REFERENCES = (
    "--labels labels --bench bench/tunnel.csv --bench bench/observer.csv --bench bench/proxy.csv"
)
DATABASE = f"--observer-db observer.db {REFERENCES}"
CAMPAIGN = f"--observer-db dbs --runs runs --runs annotations.csv {REFERENCES}"
BY_SYSTEM = "--group-by system --intervals --format csv"
MILLION = "table-1000000"


def table_peers(folder, *arguments, time_target=None, memory_target=None):
    pandas = script(folder, "table_with_pandas.py", *arguments)
    duckdb = script(folder, "table_with_duckdb.py", *arguments)
    return [
        Baseline("pandas", pandas, time_target, memory_target, is_peer=True),
        Baseline("DuckDB", duckdb, is_peer=True),
    ]


def optional_peer(name, folder, peers_python, file, time_target=None):
    """A peer that needs an environment of its own, or none if there is no such Python."""
    job = Job(folder, (peers_python, str(HERE / file)))
    return [Baseline(name, job, time_target, is_peer=True)] if peers_python else []


def by_system(work, folder, path, baselines):
    call = f"extract('{path}', group_by='system', intervals=True)"
    return Case(work, ours(folder, f"extract {path} {BY_SYSTEM}"), baselines, call)


def tables():
    for work, folder, file, time_target, memory_target in (
        ("CSV, 1,000,000 runs", MILLION, "runs.csv", 1, 1),
        ("Parquet, 1,000,000 runs", MILLION, "runs.parquet", 1, None),
        ("JSON Lines, 100,000 transcripts", "transcripts-100000", "runs.jsonl", 0.2, None),
        ("JSON Lines, 1,000,000 runs", MILLION, "runs.jsonl", None, None),
        ("CSV, 10,000 runs", "table-10000", "runs.csv", None, None),
    ):
        others = table_peers(folder, file, time_target=time_target, memory_target=memory_target)
        yield by_system(work, folder, file, others)
    yield Case(
        "CSV, 1,000,000 runs, success rate alone",
        ours(MILLION, f"extract runs.csv {BY_SYSTEM} --metric TaskSuccessRate"),
        table_peers(MILLION, "runs.csv", "rate", time_target=1, memory_target=1),
        "extract('runs.csv', group_by='system', intervals=True, metric='TaskSuccessRate')",
    )


def decisions():
    extract = [Baseline("our `extract`", ours(MILLION, f"extract runs.csv {BY_SYSTEM}"), 3)]
    for name, words, call in (
        (
            "compare",
            "runs.csv --baseline model-00",
            "compare(runs='runs.csv', baseline='model-00')",
        ),
        ("rank", "runs.csv", "rank('runs.csv')"),
        ("gate --against", "later.csv --against runs.csv", "gate('later.csv', against='runs.csv')"),
    ):
        yield Case(
            f"`{name}`, 1,000,000 runs", ours(MILLION, f"{name.split()[0]} {words}"), extract, call
        )


def logs(peers_python):
    folder = "inspect_logs-40000"
    reader = optional_peer("Inspect", folder, peers_python, "logs_with_inspect.py", 0.1)
    yield by_system("20 Inspect logs, 40,000 samples", folder, "logs", reader)
    floor = Baseline("read alone", script("harbor-10000", "floors.py", "harbor"))
    yield by_system("Harbor job, 10,000 trial files", "harbor-10000", "job", [floor])


def databases(peers_python):
    groups = "workload_id,baseline_or_ablation"
    words = f"extract --observer-db observer.db --group-by {groups} --include-dry-runs --format csv"
    for runs, time_target in ((1_000_000, 0.25), (10_000, 0.5)):
        folder = f"plain-{runs}"
        pandas = script(folder, "sqlite_with_pandas.py")
        yield Case(
            f"SQLite, {runs:,} runs",
            ours(folder, words),
            [
                Baseline("pandas", pandas, time_target, 0.5, is_peer=True),
                *optional_peer("DuckDB", folder, peers_python, "sqlite_with_duckdb.py"),
            ],
            f"extract(observer_db='observer.db', group_by='{groups}', include_dry_runs=True)",
        )


def every_table():
    for name, shape, options in (
        ("Every table", "full", ""),
        ("Every table, 50 at a time", "overlapping", ""),
        ("Every table, by `run_id`", "full", "--group-by run_id"),
    ):
        words = f"extract {DATABASE} --format csv {options}"
        tenth = Baseline("10,000 runs", ours(f"{shape}-10000", words), 12, 12)
        yield Case(f"{name}, 100,000 runs", ours(f"{shape}-100000", words), [tenth])
    for runs in (300, 10_000):
        folder, grouped = f"full-{runs}", f"{DATABASE} --group-by baseline_or_ablation"
        extract = ours(folder, f"extract {grouped} --format csv")
        for name, words, target in (
            ("--intervals", f"extract {grouped} --format csv --intervals", 4),
            ("compare", f"compare {DATABASE} --format csv --baseline full_loom", 4),
            ("gate", f"gate {grouped} --require TaskSuccessRate>=0", None),
            ("explain", f"explain {DATABASE}", None),
        ):
            baseline = Baseline("our `extract`", extract, target)
            yield Case(f"Every table, `{name}`, {runs:,} runs", ours(folder, words), [baseline])


def start_up():
    words = "extract --observer-db observer.db --format csv"
    ten = ours("plain-10", words)
    untuned = python(
        "plain-10", "-c", f"from eval_metrics.cli.main import run; run({words.split()})"
    )
    imports = python("plain-10", "-c", "import typer, rich.console, numpy")
    yield Case(
        "Ten runs", ten, [Baseline("imports", imports, 1.2), Baseline("usual collector", untuned)]
    )
    yield Case("`--help`", ours("plain-10", "--help"), [Baseline("imports", imports, 1.2)])
    campaign = ours("campaign-300", f"extract {CAMPAIGN} --format csv")
    yield Case("Campaign of 600 files", campaign, [Baseline("ten runs", ten, 4)])


def corners():
    merged = ours(MILLION, f"extract runs.csv export.csv {BY_SYSTEM}")
    alone = Baseline("without it", ours(MILLION, f"extract runs.csv {BY_SYSTEM}"))
    yield Case("1,000,000 runs and an export of 200,000", merged, [alone])
    by_run = f"extract {DATABASE} --format csv --group-by run_id"
    yield Case(
        "`--intervals` by `run_id`, 10,000 runs",
        ours("full-10000", f"{by_run} --intervals"),
        [Baseline("without them", ours("full-10000", by_run))],
    )
    yield Case(
        "`gate` on `passed`, 64 columns",
        ours("wide-50000", "gate runs.csv --require TaskSuccessRate>=0"),
        [Baseline("pandas", script("wide-50000", "table_with_pandas.py", "runs.csv", "rate"))],
    )


def reports():
    report = ours("campaign-300", f"report {CAMPAIGN} --out-dir report --overwrite")
    figures = Baseline("Matplotlib", script("campaign-300", "floors.py", "figures"), 2)
    yield Case("`report`, 300 runs", report, [figures])
    yield Case("`verify`, 300 runs", ours("campaign-300", "verify report"), [])
    words = "report runs.csv --out-dir report --overwrite"
    yield Case("`report`, 1,000,000 runs", ours(MILLION, words), [])
    words = "report runs.csv --define metrics.toml --out-dir report --overwrite"
    yield Case("`report` with 50 metrics of your own", ours("definitions-50", words), [])


def routers():
    for rows, target in ((300, None), (300_000, 2)):
        folder = f"decisions-{rows}"
        floor = Baseline("read and call", script(folder, "floors.py", "policies"), target)
        job = ours(folder, "policies evaluate --input log.csv")
        yield Case(f"`policies evaluate`, {rows:,} rows", job, [floor])
    for questions in (100, 100_000):
        folder = f"golden-{questions}"
        floor = Baseline("read and call", script(folder, "floors.py", "golden"))
        job = ours(folder, "routes evaluate golden.json --router router.py:route")
        yield Case(f"`routes evaluate`, {questions:,} questions", job, [floor])
    yield Case(
        "`routes evaluate`, 200 calls of 100 ms, 20 at a time",
        ours("golden-200", "routes evaluate golden.json --router slow.py:route --concurrency 20"),
        [Baseline("the waiting", python("golden-200", "-c", "import time; time.sleep(1)"), 2)],
    )


def cases(peers_python):
    return [
        *tables(), *decisions(), *logs(peers_python), *databases(peers_python), *start_up(),
        *corners(), *every_table(), *reports(), *routers(),
    ]  # fmt: skip
