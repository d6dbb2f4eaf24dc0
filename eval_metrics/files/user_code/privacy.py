"""Keep questions out of every output, also when users' code hands parts of them back."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby

WITHHELD = "[withheld]"
PRIVATE_RUN_WORDS = 5
# A shorter text, such as "help" or "yes", cannot be told from a label or a reason's own words.
SHORTEST_PRIVATE_TEXT = 10

# Thai, Japanese and Chinese put no spaces between words, so each character counts as one.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W_{_UNSPACED}]|[\u0300-\u036f]|\\u[0-9a-fA-F]{{4}}"
# The first two are how repr() and a URL write white space.
_WORD = re.compile(rf"\\[nrt]|%20|((?:{_LETTER})+|[{_UNSPACED}])")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


class PrivacyFilter:
    """A filter that withholds any five words in a row of these texts.

    With `short_texts`, it also withholds a text of fewer words when it is quoted whole. Letter
    case, punctuation and spacing make no difference. The texts are read on first use.
    """

    def __init__(self, private_texts: Iterable[str], *, short_texts: bool = True) -> None:
        self._short_texts = short_texts
        self._private_texts = private_texts
        self._filtered: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        if len(text) < 2 * PRIVATE_RUN_WORDS - 1 and text.isascii():
            return text
        if text not in self._filtered:
            self._filtered[text] = self._filter(text)
        return self._filtered[text]

    @cached_property
    def _runs_by_length(self) -> dict[int, set[tuple[str, ...]]]:
        runs: dict[int, set[tuple[str, ...]]] = defaultdict(set)
        for text in set(self._private_texts):
            words = [_folded(word) for word in _WORD.findall(text) if word]
            length = min(len(words), PRIVATE_RUN_WORDS)
            is_short = self._short_texts and len(text) >= SHORTEST_PRIVATE_TEXT
            if length == PRIVATE_RUN_WORDS or (words and is_short):
                runs[length].update(_runs(words, length))
        return runs

    def _filter(self, text: str) -> str:
        matches = [match for match in _WORD.finditer(text) if match[1]]
        if len(matches) < PRIVATE_RUN_WORDS and not self._short_texts:
            return text
        words = [_folded(match[1]) for match in matches]
        private: set[int] = set()
        for length, runs in self._runs_by_length.items():
            for start, run in enumerate(_runs(words, length)):
                if run in runs:
                    private.update(range(start, start + length))
        parts, position = [], 0
        for is_private, group in groupby(range(len(words)), private.__contains__):
            if is_private:
                stretch = [matches[at] for at in group]
                parts += [text[position : stretch[0].start()], WITHHELD]
                position = stretch[-1].end()
        return "".join(parts) + text[position:]


def _folded(word: str) -> str:
    if word.isascii() and "\\" not in word:
        return word.lower()
    unescaped = _JSON_ESCAPE.sub(lambda match: chr(int(match[1], 16)), word)
    return unicodedata.normalize("NFKC", unescaped.casefold())


def _runs(words: list[str], length: int) -> Iterable[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)
