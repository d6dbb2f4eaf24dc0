import pytest

from eval_metrics import InputError
from eval_metrics.files.documents import parse_json, read_json, read_toml, read_yaml


def test_json_nesting_has_a_limit_that_strings_do_not_count_towards():
    assert parse_json("[" * 100 + "]" * 100)
    assert parse_json('["' + '[\\"' * 500 + '"]')
    with pytest.raises(ValueError, match="limit of 100"):
        parse_json("[" * 101 + "]" * 101)
    with pytest.raises(ValueError, match="limit of 100"):
        parse_json("[" * 1_000_000)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_json, '{"a": 1, "a": 2}', "'a' is given twice"),
        (read_yaml, "a: 1\na: 2", "'a' is given twice"),
        (read_toml, "a = " + "[" * 5000, "nested"),
        (read_toml, "#" * (2**20 + 1), "limit of 1 MiB"),
    ],
    ids=["json key", "yaml key", "deep", "large"],
)
def test_bad_documents(file, read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(file("document", text))


def test_yaml_numbers_may_have_an_exponent(file):
    assert read_yaml(file("a.yaml", "cost: 1e-3")) == {"cost": 0.001}
