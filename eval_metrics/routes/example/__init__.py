"""A synthetic golden set about a bicycle workshop, with a small application to score on it."""

import os
from pathlib import Path

from eval_metrics.errors import InputError, listed
from eval_metrics.files.paths import StrPath
from eval_metrics.files.writer import OutputFile, make_folder

FILES = ("golden.json", "router.py", "answerer.py")
GOLDEN = Path(__file__).with_name("golden.json")


def copy_example(folder: StrPath) -> None:
    """Copy the example into a folder, which is made if need be. No file is replaced."""
    if taken := [name for name in FILES if os.path.lexists(Path(folder, name))]:
        raise InputError(f"{folder}: already holds {listed(taken)}. Choose another folder.")
    make_folder(folder)
    for name in FILES:
        with OutputFile(Path(folder, name)) as copy:
            copy.write(GOLDEN.with_name(name).read_bytes())
