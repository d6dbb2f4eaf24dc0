import json
import logging
import os
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from eval_metrics.files.user_code import PrivacyFilter, diverted_output

QUESTION = "How many open jobs does the café have today?"


@pytest.mark.parametrize(("show", "logged"), [(False, ""), (True, "private\n")])
def test_a_log_file_is_written_only_when_logs_are_asked_for(show, logged):
    logger, handler = logging.getLogger("application"), logging.FileHandler("app.log")
    logger.addHandler(handler)
    with diverted_output(show=show):
        logger.critical("private")
    logger.critical("after")
    logger.removeHandler(handler)
    handler.close()
    assert Path("app.log").read_text() == logged + "after\n"


def test_overlapping_diversions_leave_the_output_as_it_was(capfd):
    streams = sys.stdout, sys.stderr
    first, second = diverted_output(show=True), diverted_output(show=False)
    first.__enter__()
    print("shown")
    second.__enter__()
    print("private")
    first.__exit__(None, None, None)
    os.write(1, b"private")
    second.__exit__(None, None, None)
    os.write(1, b"after")
    assert (sys.stdout, sys.stderr) == streams
    assert capfd.readouterr() == ("after", "shown\n")


@pytest.mark.parametrize(
    ("text", "filtered"),
    [
        (f"saw: {QUESTION[:-1]}", "saw: [withheld]"),
        ("rule 3 (OPEN JOBS, does  the cafe\u0301) hit", "rule 3 ([withheld]) hit"),
        ("open_jobs_does_the_café", "[withheld]"),
        (repr("many open\njobs does the"), "'[withheld]'"),
        (json.dumps("does the café have today"), '"[withheld]"'),
        (quote("how many open jobs does"), "[withheld]"),
        ("many open jobs does", "many open jobs does"),
        ("I was told to cancel my order.", "I was told to [withheld]."),
        ("the keyword was help", "the keyword was help"),
        ("规则：今天有多少订单", "规则：[withheld]"),  # noqa: RUF001
    ],
)
def test_five_words_in_a_row_are_withheld_however_they_are_written(text, filtered):
    private = [QUESTION, "Cancel my order", "help", "请问今天有多少订单"]
    assert PrivacyFilter(private)(text) == filtered
