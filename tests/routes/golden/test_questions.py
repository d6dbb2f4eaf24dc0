import pytest

from eval_metrics.errors import InputError
from eval_metrics.routes.golden.questions import read_golden

TURNS = [{"role": "user", "content": "private turn"}]


def contents(path):
    return [(q.id, q.text, q.expected_route) for q in read_golden(path).questions]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", 'id,question,expected_route\n7,"Why, é?",3\n'),
        ("saved.csv", "\ufeffMy set\r\n\r\nID; Question;Expected_Route\r\n7;Why, é?; 3 \r\n;;\r\n"),
        ("tabs.tsv", "expected_route\tnote\tid\tquestion\n3\tx\t7\tWhy, é?\n"),
        ("lines.jsonl", '{"id": 7, "question": "Why, é?", "expected_route": 3}\n'),
        ("list.json", [{"id": 7, "question": "Why, é?", "expected_route": 3}]),
        ("padded.json", [{"id": 7.0, "question": " Why, é?\n", "expected_route": 3.0}]),
        ("pandas.json", {"id": {"0": 7}, "question": {"0": "Why, é?"}, "expected_route": {"0": 3}}),
        ("no_suffix", {"questions": [{"id": "7", "question": "Why, é?", "expected_route": "3"}]}),
    ],
)
def test_every_form_gives_the_same_questions(write, name, content):
    assert contents(write(name, content)) == [("7", "Why, é?", "3")]


def test_ids_are_text(write):
    path = write("g.csv", "id,question,expected_route\n007,a,x\n7,b,x\n")
    assert [row[0] for row in contents(path)] == ["007", "7"]


@pytest.mark.parametrize("key", ["history", "conversation_history"])
def test_history_is_read_from_documents_and_tables(golden, write, key):
    line = {"id": "a", "question": "b", "expected_route": "c", key: TURNS}
    for path in golden({key: TURNS}), write("g.jsonl", line):
        assert read_golden(path).questions[0].history() == TURNS


def test_metadata_describes_each_sheet(golden):
    sheets = [
        {"name": "A", "rows": 9, "columns": ["x", "y"], "detected": {"semantic": ["y"]}, "n": 1},
        {"name": "B"},
    ]
    path = golden("sql", source_file="f.xlsx", profile={"sheets": sheets})
    keys = ("filename", "sheet", "table", "rows", "columns", "semantic_columns")
    tables = [
        ("f.xlsx", "A", "golden_sheet_1", 9, ["x", "y"], ["y"]),
        ("f.xlsx", "B", "golden_sheet_2", 0, [], []),
    ]
    assert read_golden(path).metadata() == {
        "datasets": [],
        "tables": [dict(zip(keys, table, strict=True)) for table in tables],
    }


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"id": "q1"}, "'q1' is repeated"),
        ({"id": None}, r"questions\[2\].id: is missing"),
        ({"expected_route": " "}, "expected_route: is missing"),
        ({"expected_route": [["private"]]}, "expected_route: is missing"),
        ({"question": " "}, "question: is blank"),
        ({"question": ["private"]}, "question: must be text"),
        ({"history": "private"}, "history: must be a list of objects"),
        ({"history": ["private"]}, r"history\[1\]: must be an object"),
        ({"history": [{"content": "private"}]}, r"history\[1\].role: is missing"),
    ],
)
def test_a_bad_question_is_named_and_not_quoted(golden, second, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_golden(golden("sql", second))
    assert "private" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.json", "", "not valid JSON"),
        ("g.json", '{"questions": [{"question": "private', "not valid JSON"),
        ("g.json", '"private"', "must be a list of objects"),
        ("g.json", {"questions": ["private"]}, "questions[1]: must be an object"),
        ("g.json", {"questions": []}, "has no questions"),
        ("g.json", {}, "has no questions"),
        ("g.csv", "", "is empty"),
        ("g.csv", "1,private,a\n2,private,b\n", "no header"),
        ("g.csv", "id,question,expected_route\n", "has no questions"),
        ("g.csv", "id,question\n1,private\n", "no column expected_route"),
        ("g.csv", "id,question,expected_route\n1,private,\n", "line 2: expected_route"),
        ("g.csv", "id,question,expected_route\n1,private, private,a\n", "line 2: has 4 cells"),
        ("g.csv", "id,question,expected_route,history\n1,a,b,private\n", "history: is not valid"),
    ],
)
def test_a_bad_file_is_refused_without_its_text(cli, write, name, content, cause):
    write("p.csv", "id,predicted_route\n1,a\n")
    outcome = cli("routes", "evaluate", write(name, content), "--predictions", "p.csv")
    assert outcome.refused(name, cause)
    assert "private" not in outcome.err


def test_a_bad_check_does_not_stop_routing(golden):
    assert contents(golden({"checks": {"cuont": 1}})) == [("q1", "private question 1", "sql")]
