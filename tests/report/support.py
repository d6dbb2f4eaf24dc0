import csv
from pathlib import Path

HEADER = ["run_id", "workload_id", "baseline_or_ablation", "passed", "duration_ms"]
TABLE = """
[[table]]
name = "t"
group_by = "baseline_or_ablation"
metrics = ["TaskSuccessRate"]
"""
FIGURE = TABLE.replace("table", "figure").replace('"t"', '"f"')


def write_runs(path, rows, *more_columns):
    """Each row is a run without its id."""
    with open(path, "w", newline="", encoding="utf-8") as file:
        numbered = ([f"r{at}", *row] for at, row in enumerate(rows))
        csv.writer(file).writerows([[*HEADER, *more_columns], *numbered])


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def text(path):
    return Path(path).read_text(encoding="utf-8")


def edit(path, old, new):
    assert old in text(path)
    Path(path).write_text(text(path).replace(old, new, 1), encoding="utf-8")


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def rows_of(table):
    """The cells of a table of the report `out` as Markdown prints them, from its headings on."""
    lines = [line for line in text(f"out/tables/{table}.md").splitlines() if line.startswith("|")]
    return [line[2:-2].replace("\\", "").split(" | ") for line in [lines[0], *lines[2:]]]
