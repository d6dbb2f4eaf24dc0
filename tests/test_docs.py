"""The docs run as written, and leave no command, option or warning out."""

import re
import runpy
from pathlib import Path

import pytest
import typer

from eval_metrics.cli.main import application

ROOT = Path(__file__).parent.parent
PAGES = {
    str(path.relative_to(ROOT)): path.read_text("utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}


GUIDES = runpy.run_path(str(ROOT / "scripts/guides.py"))
blocks = GUIDES["blocks"]
SHOWS_REAL_OUTPUT = ("README.md", "docs/leaderboard.md", "docs/regression.md")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")])
def test_a_pages_commands_run_and_print_what_it_shows(page, tmp_path):
    printed = GUIDES["run_page"](page, tmp_path)
    for shown in blocks(page, "text") if page in SHOWS_REAL_OUTPUT else ():
        assert shown in printed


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
    own = {
        "explain": ["extract"],
        "metrics": ["extract"],
        "plan": ["rank"],
        "verify": ["verify"],
        "demo": ["report"],
        "report": ["report", "verify"],
        "routes": ["routes", "user-code"],
        "policies": ["policies", "user-code"],
    }
    topics = [*(own.get(path[0], [path[0]]) if path else []), "options"]
    reference = "".join(PAGES[f"docs/specs/{name}.md"] for name in topics)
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
    written = set(re.findall(rf'"((?:{families})\.(?!py"|json"|csv"|yaml")[a-z_]+)"', source))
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
