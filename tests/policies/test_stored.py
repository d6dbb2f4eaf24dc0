"""What release 0.1.0 read and wrote, on a synthetic log. These files must never be regenerated."""

import json
from pathlib import Path

import pytest

from eval_metrics import policies

STORED = Path(__file__).with_name("stored_v2")
# Texts for people and the methods of intervals may improve. Every key has to stay.
MAY_CHANGE = {"input_path", "message", "verdict_reasons", "low", "high", "method"}


def assert_kept(old, new):
    if isinstance(old, dict):
        assert old.keys() <= new.keys()
        for key in old.keys() - MAY_CHANGE:
            assert_kept(old[key], new[key])
    elif isinstance(old, list):
        for old_item, new_item in zip(old, new, strict=True):
            assert_kept(old_item, new_item)
    else:
        assert new == pytest.approx(old)


def test_stored_settings_give_every_key_and_value_of_the_stored_json():
    result = policies.evaluate(
        STORED / "log.csv",
        ["baseline", "strict_policy"],
        catalog=STORED / "tools.yaml",
        weights=STORED / "weights.json",
    )
    assert_kept(json.loads((STORED / "evaluation.json").read_text()), result.to_dict())
