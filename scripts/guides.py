"""Run the commands of the docs as they are written: python scripts/guides.py [PAGE...].

They run in a scratch folder, with the eval-metrics that is installed beside this Python.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_page(page, folder):
    """What the page's commands print. It stops at the first one that fails."""
    for name in ("fixtures", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    environment.pop("COLUMNS", None)  # the pages show output that no terminal has narrowed
    # The two scripts only add an installation, and one of them would run this again.
    shell = "".join(blocks(page, "sh")).replace("scripts/run", "eval-metrics")
    programs = [
        ["bash", "-ec", shell.replace("scripts/test", ":")],
        [sys.executable, "-c", "".join(blocks(page, "python"))],
    ]
    printed = ""
    for program in programs:
        done = subprocess.run(program, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{page} failed:\n{done.stderr}")
        printed += done.stdout
    return printed


if __name__ == "__main__":
    for page in sys.argv[1:] or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        if blocks(page, "(?:sh|python)"):
            with tempfile.TemporaryDirectory() as scratch:
                run_page(page, Path(scratch))
            print(f"Ran {Path(page).name}")
