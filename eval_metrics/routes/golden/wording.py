"""What an answer says to a person who reads it: which texts it has, and which counts it states."""

import html
import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

_SAME_TO_A_READER = {
    "'": "\u2018\u2019\u201a\u201b\u2032\u02bc\u00b4",
    '"': "\u201c\u201d\u201e\u201f\u2033\u00ab\u00bb",
    "-": "\u2010\u2011\u2012\u2013\u2212",
    "": "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff",
}
_PLAIN = {ord(mark): plain for plain, marks in _SAME_TO_A_READER.items() for mark in marks}
_MARKDOWN_EMPHASIS = re.compile(r"[*`]+")

_NUMBER = re.compile(
    r"""
    (?<![A-Za-z0-9\#-]) (?<![A-Za-z0-9]_)           # not within 112, MX-12 or -12
    (?<![0-9][.,:/]) (?<!\s\.) (?<!^\.)              # nor the end of 3.12, 9:12, 1/12 or .12
    (?> ( [1-9][0-9]{0,2} (?P<separator>[,.'\ ]) [0-9]{3} (?![0-9])
          (?: (?P=separator) [0-9]{3} (?![0-9]) )*   # 1,200 or 1.200 or 1 200
        | [0-9]+ ) )
    (?: [.,]00? )?                                   # 12.0 is 12
    (?! [A-Za-z0-9] | [.,:/-][0-9] )                 # but 12th, 12.5 and 12-05 are not
    """,
    re.VERBOSE,
)

_FIGURE = r"(?<![0-9]) (?<![0-9][.,]) [0-9]++ (?:[.,][0-9]++)*+"
_MONTH = r"""(?-i: Jan(?:uary)? | Feb(?:ruary)? | Mar(?:ch)? | Apr(?:il)? | May | June? | July?
    | Aug(?:ust)? | Sep(?:t|tember)? | Oct(?:ober)? | Nov(?:ember)? | Dec(?:ember)? ) \b"""
_CURRENCY = r"(?: [$£¥€₹₩₽] | \b (?: USD | EUR | GBP | CHF | JPY ) \b )"
_NOT_A_COUNT = re.compile(
    rf"""
      {_FIGURE} \ ? (?: [%‰°+] | (?: percent | per\ ?cento? | [ap]\.?m | o'clock ) \b )
    | {_FIGURE} \ (?: hundred | thousand | million | billion | dollars? | euros? | cents? ) \b
    | {_CURRENCY} \ ? {_FIGURE} | {_FIGURE} \ ? {_CURRENCY} (?![0-9])
    | \b (?: [0-9]{{1,2}} (?:st|nd|rd|th)? \ (?:of\ )? ) {_MONTH} (?: ,?\ [0-9]{{4}} \b )?
    | \b {_MONTH} \.?\ (?: [0-9]{{1,2}} (?:st|nd|rd|th)? (?: ,?\ [0-9]{{4}} )? | [0-9]{{4}} ) \b
    | \b between\ {_FIGURE} \ and\ {_FIGURE}
    | (?<!from\ ) {_FIGURE} (?: \ to\ | \ or\ | \u2014 ) {_FIGURE}
    | \b (?: (?: more | less | fewer ) \ than | at\ least | at\ most | up\ to ) \ {_FIGURE}
    | \b (?: item | id | no\. | nr\. | row | page | step | version ) \ {_FIGURE}
    | (?<=\S) \ ? \[ \^? [0-9]+ \]                    # a citation
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_MARKER = re.compile(r"(?<![^\s(*])([0-9]{1,4})[.)](?=\**[ \t]+\S)")


def contains(answer: str, wanted: Iterable[str]) -> bool:
    """Whether each text is there, whatever its case, spacing, quotation marks and dashes."""
    text = _comparable(answer)
    rendered = _MARKDOWN_EMPHASIS.sub("", text)
    return all(part and (part in text or part in rendered) for part in map(_comparable, wanted))


def stated_counts(answer: str) -> set[str]:
    """The digits of each whole number that stands on its own, and is no price, date or the like."""
    text = _NOT_A_COUNT.sub(" ~ ", _without_list_markers(_plain(answer)))
    return {re.sub("[^0-9]", "", match[1]) for match in _NUMBER.finditer(text)}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", html.unescape(text).translate(_PLAIN))


def _comparable(text: str) -> str:
    return " ".join(_plain(text.casefold()).replace("\u2014", "-").split())


def _without_list_markers(text: str) -> str:
    """A marker starts a later line, or is one of a sequence such as `1. brakes 2. chain`."""
    in_sequence: set[int] = set()
    for first, second in pairwise(_LIST_MARKER.finditer(text)):
        if int(second[1]) == int(first[1]) + 1 and (
            first[1] == "1" or first.start() in in_sequence
        ):
            in_sequence |= {first.start(), second.start()}

    def replacement(marker: re.Match[str]) -> str:
        before = text[max(0, marker.start() - 12) : marker.start()]
        starts_line = before.rstrip(" \t(*#-").endswith("\n")
        return "~" if starts_line or marker.start() in in_sequence else marker[0]

    return _LIST_MARKER.sub(replacement, text)
