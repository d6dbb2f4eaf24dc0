"""Fonts for a figure's labels: Matplotlib's own, and the system's for what that one lacks."""

from collections.abc import Iterable
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.ft2font import FT2Font

BUNDLED = "DejaVu Sans"


class Fonts:
    """`families` draw the texts between them, but for the letters in `missing`."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.families = [BUNDLED]
        self.missing = {letter for letter in set("".join(texts)) if not _has(BUNDLED, letter)}
        for family in _installed() if self.missing else ():
            if drawn := {letter for letter in self.missing if _has(family, letter)}:
                self.families.append(family)
                self.missing -= drawn
            if not self.missing:
                break

    def drawable(self, text: str) -> str:
        """A letter that no font has is spelt out: empty boxes would all look alike."""
        return "".join(f"[U+{ord(c):04X}]" if c in self.missing else c for c in text)

    def width(self, text: str, size: float) -> float:
        """In points."""
        return size * sum(_advance(self._family_of(letter), letter) for letter in text)

    def _family_of(self, letter: str) -> str:
        return next(family for family in self.families if _has(family, letter))


def _installed() -> list[str]:
    """Upright families, those without serifs first. Last Resort has only placeholders."""
    names = {
        font.name
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and not any(word in font.name for word in ("Last Resort", "Emoji"))
    }
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))


def _font(family: str) -> FT2Font:
    return get_font(findfont(FontProperties(family=[family])))


@cache
def _has(family: str, letter: str) -> bool:
    try:
        return _font(family).get_char_index(ord(letter)) != 0
    except (OSError, RuntimeError):  # removed or damaged since Matplotlib listed it
        return False


@cache
def _advance(family: str, letter: str) -> float:
    """In ems."""
    font = _font(family)
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16 / 100
