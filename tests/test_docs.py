"""The docs run as written, and leave no command, option or warning out."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from eval_metrics.cli.main import application

ROOT = Path(__file__).parent.parent
PAGES = {
    str(path.relative_to(ROOT)): path.read_text("utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")])
def test_a_pages_commands_run(page, tmp_path):
    for folder in ("fixtures", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    # The two scripts only add an installation, and one of them would run this test again.
    shell = (
        "".join(blocks(page, "sh"))
        .replace("scripts/run", "eval-metrics")
        .replace("scripts/test", ":")
    )
    for program in (
        ["bash", "-ec", shell],
        [sys.executable, "-c", "".join(blocks(page, "python"))],
    ):
        done = subprocess.run(
            program, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


def commands(command, path=()):
    yield path, command
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*path, name))


@pytest.mark.parametrize(
    ("path", "command"),
    list(commands(typer.main.get_command(application()))),
    ids=lambda each: " ".join(each) if isinstance(each, tuple) else "",
)
def test_every_command_and_option_is_in_its_reference(path, command):
    topic = {"verify": "report", "demo": "report"}.get(path[0], path[0]) if path else "extract"
    topics = (
        [topic] if topic in ("policies", "routes") else {topic, "extract", "analysis", "inputs"}
    )
    reference = "".join(PAGES.get(f"docs/specs/{name}.md", "") for name in topics)
    options = [max(each.opts, key=len) for each in command.params if each.opts[0].startswith("-")]
    for word in [*path[-1:], *options]:
        assert re.search(rf"[` \[]{word}(?![\w-])", reference), word
    assert hasattr(command, "commands") or f"eval-metrics {' '.join(path)}" in command.epilog


def test_the_list_of_warnings_has_every_code_and_no_other():
    listed = set(
        re.findall(
            r"`([a-z]+\.[a-z_]+)`", "".join(re.findall(r"(?m)^\|[^|]*", PAGES["docs/warnings.md"]))
        )
    )
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("eval_metrics/**/*.py"))
    assert set(re.findall(r'Notice\(\s*"([^"]+)"', source)) <= listed
    families = "|".join({code.partition(".")[0] for code in listed})
    written = set(re.findall(rf'"((?:{families})\.(?!py"|json"|csv")[a-z_]+)"', source))
    composed = {"answerer.error", "contextualizer.error"}
    composed |= {"router.unreadable_candidates", "router.unreadable_confidence"}
    assert written | composed == listed


def test_the_metric_table_is_current():
    script = runpy.run_path(str(ROOT / "scripts/metric_table.py"))
    assert PAGES["docs/specs/metrics.md"] == script["current_page"](), "run scripts/metric_table.py"


def test_the_guide_shows_the_example_as_it_is():
    assert blocks("docs/analysis.md", "toml") == [(ROOT / "examples/metrics.toml").read_text()]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
