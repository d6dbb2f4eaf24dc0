"""Text in LaTeX: how to write it so that it stays text, and about how wide it will be."""

import re
from unicodedata import east_asian_width, normalize

from eval_metrics.present.formats import printable

_SPELLINGS = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    # After the \\ that ends a row, these would be read as its options.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "−": r"\ensuremath{-}",
    "×": r"\ensuremath{\times}",
    "µ": r"\ensuremath{\mu}",
    "†": r"\ensuremath{\dagger}",
    "‡": r"\ensuremath{\ddagger}",
    "∞": r"\ensuremath{\infty}",
    "§": r"\ensuremath{\mathsection}",
    "…": r"\ldots{}",
    "≤": r"\ensuremath{\leq}",
    "≥": r"\ensuremath{\geq}",
    "≈": r"\ensuremath{\approx}",
    "→": r"\ensuremath{\rightarrow}",
}
_TRANSLATION = str.maketrans(_SPELLINGS)
_LIGATURE = re.compile(r"([-',])(?=\1)")
_BEYOND_LATIN = re.compile("[^\x00-\u017f\u2010-\u2022\u20ac]|[ĦħĸĿŀŉŦŧſ\u2017\u201b\u201f]")

# In points, in Computer Modern at 8 points, which is wider than Times and Libertine.
_WIDTHS = {
    **dict.fromkeys("il.,:;!|'[]j", 2.4),
    **dict.fromkeys(" -f()rstI_", 3.3),
    **dict.fromkeys("ABCDEFGHKLNOPQRTUVXYZ&+−×<>=w", 6.6),
    **dict.fromkeys("mM%#@", 7.7),
    **dict.fromkeys("hnupbdkqvxyS", 4.75),
    **dict.fromkeys("cez", 3.8),
    **dict.fromkeys("W…", 10),
}


def escape(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", normalize("NFC", printable(text)).translate(_TRANSLATION))


def beyond_latin(source: str) -> list[str]:
    """The characters that pdfLaTeX has no font for."""
    return sorted(set(_BEYOND_LATIN.findall(source)))


def width(text: str) -> float:
    return sum(_WIDTHS.get(letter) or _other_width(letter) for letter in text)


def _other_width(letter: str) -> float:
    return 8 if east_asian_width(letter) in "WF" else 4.25 if letter.isascii() else 5.5
