"""The layers that look at a fragment's text: its limits, and a scan outside string literals."""

import re
from itertools import pairwise
from typing import NamedTuple

from eval_metrics.errors import FilterError, quoted

MAX_CHARACTERS = 100_000
MAX_VALUES = 5_000
MAX_COMPARISONS = 500
MAX_NESTING = 32

_STATEMENT_WORDS = frozenset(
    {"ALTER", "ANALYZE", "ATTACH", "CREATE", "DELETE", "DETACH", "DROP", "INSERT", "PRAGMA"}
    | {"REINDEX", "REPLACE", "SELECT", "UNION", "UPDATE", "VACUUM", "WITH"}
)
_GRAMMAR_WORDS = frozenset({"AND", "OR", "NOT", "IN", "LIKE", "ILIKE", "ESCAPE", "BETWEEN"})
_TOKEN = re.compile(
    r"""(?P<space>[ \t\r\n]+)
      | (?P<comment>--|/\*|\*/)
      | (?P<value>'(?:[^']++|'')*+' | (?>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)(?![\w.]))
      | (?P<quoted>"(?:[^"]++|"")*+")
      | (?P<name>[^\W\d]\w*+(?:\.\w++)*+)
      | (?P<mark><=|>=|<>|!=|==|[=<>(),-])
      | (?P<other>\w+|.)""",
    re.VERBOSE | re.DOTALL,
)
_UNBINDABLE = re.compile("[\0\ud800-\udfff]")
_ADVICE = {
    ";": "a second statement is not allowed. Give one condition, without a semicolon",
    "'": "this quote is never closed. Close it, and write '' for a quote inside a value",
    '"': "this quote is never closed. Put values in single quotes",
    ".": "a dot may only join the parts of a name, as in metadata.level",
    **dict.fromkeys("?:@$", "placeholders are not allowed. Write the value itself"),
    **dict.fromkeys(
        "\u2018\u2019\u201c\u201d`", "this is not a plain quote. Write ' around values"
    ),
}
_GRAMMAR = "Compare a column with 'text' or a number, and join with AND, OR and NOT"


class Token(NamedTuple):
    """`kind` is value, name, quoted, or the keyword or mark itself."""

    kind: str
    text: str
    start: int


def refusal(fragment: str, start: int, problem: str) -> FilterError:
    return FilterError(
        f"at character {start + 1}, {quoted(fragment[start : start + 24])}: {problem}."
    )


def scan(fragment: str) -> list[Token]:
    if len(fragment) > MAX_CHARACTERS:
        raise FilterError(
            f"is over the limit of {MAX_CHARACTERS:,} characters. Try LIKE or BETWEEN."
        )
    if match := _UNBINDABLE.search(fragment):
        raise refusal(
            fragment,
            match.start(),
            "this is not valid text. Remove it, or in an ASCII locale set PYTHONUTF8=1",
        )
    tokens = []
    for match in _TOKEN.finditer(fragment):
        kind, text = str(match.lastgroup), match[0]
        word = text.upper() if text.isascii() else text
        if kind == "comment":
            raise refusal(fragment, match.start(), "comments are not allowed. Remove it")
        if kind == "other":
            raise refusal(fragment, match.start(), _ADVICE.get(text, f"not allowed. {_GRAMMAR}"))
        if word in _STATEMENT_WORDS:
            problem = f"{word} belongs to statements and subqueries. {_GRAMMAR}"
            raise refusal(fragment, match.start(), problem)
        if kind != "space":
            is_fixed = kind == "mark" or word in _GRAMMAR_WORDS
            tokens.append(Token(word if is_fixed else kind, text, match.start()))
    if not tokens:
        raise FilterError(f"is empty. {_GRAMMAR}, or leave it out.")
    _check_counts(tokens)
    _check_nesting(fragment, tokens)
    return tokens


def field_names(tokens: list[Token]) -> dict[int, str]:
    """The names that stand before a comparison, by where they start."""
    return {
        token.start: token.text
        for token, following in pairwise(tokens)
        if token.kind == "name" and following.kind in _MAY_FOLLOW["name"]
        if token.text.upper() != "IS"
    }


def _check_counts(tokens: list[Token]) -> None:
    kinds = [token.kind for token in tokens]
    if kinds.count("value") > MAX_VALUES:
        raise FilterError(f"is over the limit of {MAX_VALUES:,} values. Try LIKE or BETWEEN.")
    if kinds.count("name") + kinds.count("quoted") > MAX_COMPARISONS:
        raise FilterError(f"is over the limit of {MAX_COMPARISONS} comparisons. Try IN (...).")


def _check_nesting(fragment: str, tokens: list[Token]) -> None:
    """A bracket is a level, and so is each NOT or minus in a row; `NOT (` is one level."""
    levels: list[int] = []
    prefixes, previous = 0, ""
    for token in tokens:
        if token.kind == "(":
            levels.append(0 if previous == "IN" and 0 not in levels else max(1, prefixes))
        elif token.kind == ")":
            if not levels:
                raise refusal(fragment, token.start, "this bracket closes nothing. Remove it")
            levels.pop()
        prefixes = prefixes + 1 if token.kind in ("NOT", "-") else 0
        if max(prefixes, sum(levels) + max(0, prefixes - 1)) > MAX_NESTING:
            problem = f"nested deeper than the limit of {MAX_NESTING}. Flatten it"
            raise refusal(fragment, token.start, problem)
        previous = token.kind


_OPERAND = {"value", "-", "("}
_CONDITION = {"name", "quoted", "NOT", "("}
_COMPARISONS = {"=", "==", "!=", "<>", "<", "<=", ">", ">="}
_PREDICATES = {"IN", "LIKE", "ILIKE", "BETWEEN"}
_MAY_FOLLOW = {
    "start": _CONDITION,
    "OR": _CONDITION,
    "NOT": _CONDITION | _PREDICATES,
    "IN": {"("},
    **dict.fromkeys(["AND", "("], _CONDITION | _OPERAND),
    **dict.fromkeys(["name", "quoted"], _COMPARISONS | _PREDICATES | {"NOT"}),
    **dict.fromkeys(["value", ")"], {"AND", "OR", "ESCAPE", ",", ")", "end"}),  # noqa: RUF024
}


def check_sequence(fragment: str, tokens: list[Token]) -> None:
    """Refuse what sqlglot forgives and SQLite does not, such as `IN ('a',)` and `BETWEEN 1 2`."""
    padded = [Token("start", "", 0), *tokens, Token("end", "", tokens[-1].start)]
    for before, token in pairwise(padded):
        if token.kind not in _MAY_FOLLOW.get(before.kind, _OPERAND):
            raise refusal(fragment, token.start, f"something is missing or extra. {_GRAMMAR}")
