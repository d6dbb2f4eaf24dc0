"""Fonts for drawn text: Matplotlib's own, and the system's for the letters that those lack."""

import atexit
import os
import string
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset  # type: ignore[import-untyped]
from matplotlib import get_data_path, rcParams
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

SANS, SERIF = "sans", "serif"

# For each style: the family, and the files of its regular and its bold weight.
_BUNDLED = {
    SANS: ("DejaVu Sans", "DejaVuSans.ttf", "DejaVuSans-Bold.ttf"),
    SERIF: ("STIXGeneral", "STIXGeneral.ttf", "STIXGeneralBol.ttf"),
}
_GENERIC = {SANS: "sans-serif", SERIF: "serif"}
# The serif's letters are smaller at the same size.
_ENLARGEMENT = {SANS: 1.0, SERIF: 1.15}
_COMMON = frozenset(
    string.ascii_letters + string.digits + string.punctuation + " \N{NO-BREAK SPACE}−×µ†‡§…–"
)


class Fonts:
    """The fonts that draw some texts between them. No font has the letters in `missing`."""

    def __init__(self, style: str, texts: Iterable[str]) -> None:
        family, *names = _BUNDLED[style]
        self._style, self._families = style, [family]
        self._files = [os.path.join(get_data_path(), "fonts", "ttf", name) for name in names]
        letters = set("".join(texts)) - _COMMON
        self.missing = {letter for letter in letters if not _has(family, letter)}
        self._letters = "".join(sorted(_COMMON | letters - self.missing))
        for other in _installed() if self.missing else ():
            if drawn := {letter for letter in self.missing if _has(other, letter)}:
                self._families.append(other)
                self.missing -= drawn
            if not self.missing:
                break

    def set_embedding(self) -> None:
        """Publishers ask for TrueType. Other fonts may have outlines that only Type 3 can embed."""
        rcParams["pdf.fonttype"] = 42 if len(self._families) == 1 else 3
        rcParams["svg.fonttype"] = "none"
        rcParams["font.sans-serif"] = [_BUNDLED[SANS][0]]
        rcParams["font.serif"] = [_BUNDLED[SERIF][0], "Times New Roman"]
        rcParams["text.hinting"] = "no_hinting"

    def properties(self, size: float, *, bold: bool = False) -> FontProperties:
        size *= _ENLARGEMENT[self._style]
        weight = "bold" if bold else "normal"
        generic = _GENERIC[self._style]
        if len(self._families) > 1:
            return FontProperties(family=[*self._families, generic], weight=weight, size=size)
        # The family is for an SVG's viewer. Matplotlib itself draws from the file.
        file = _cut_down(self._files[bold], self._letters)
        return FontProperties(family=[generic], weight=weight, size=size, fname=file)

    def embedded_in(self, svg: bytes) -> bytes:
        """The SVG with the bundled font inside it. A viewer's own would not fit the layout."""
        font = b64encode(_cut_down(self._files[0], self._letters).read_bytes()).decode()
        face = f"font-family: '{self._families[0]}'; src: url(data:font/ttf;base64,{font})"
        return svg.replace(b"</style>", f" @font-face {{{face}}}</style>".encode(), 1)

    def drawable(self, text: str) -> str:
        """A letter that no font has is spelt out: empty boxes would all look alike."""
        if not self.missing:
            return text
        return "".join(f"[U+{ord(c):04X}]" if c in self.missing else c for c in text)

    def width(self, text: str, size: float, *, bold: bool = False) -> float:
        """In points."""
        ems = sum(_advance(self._file_with(c, bold), c) for c in self.drawable(text))
        return size * _ENLARGEMENT[self._style] * ems

    def _file_with(self, letter: str, bold: bool) -> str:
        bundled, *others = self._families
        if others and not _has(bundled, letter):
            return _file_of(next(each for each in others if _has(each, letter)))
        return self._files[bold]


@cache
def _advance(file: str, letter: str) -> float:
    """In ems."""
    font = get_font(file)
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16 / 100


def _cut_down(file: str, letters: str) -> Path:
    """The font with only these letters. Embedding a whole one is half of a figure's time."""
    name = sha256(ascii((file, letters)).encode()).hexdigest()
    if not (small := _scratch_folder() / f"{name}.ttf").exists():
        options = subset.Options(glyph_names=True, layout_features=[], hinting=False)
        options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH", "kern"]
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=letters)
        small.parent.mkdir(mode=0o700, exist_ok=True)
        with subset.load_font(file, options) as font:
            subsetter.subset(font)
            font.save(small)
    return small


@cache
def _scratch_folder() -> Path:
    folder = TemporaryDirectory(prefix="eval-metrics-")
    atexit.register(folder.cleanup)
    return Path(folder.name)


def _installed() -> list[str]:
    """Upright families, those without serifs first. Last Resort has only placeholders."""
    names = {
        font.name
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and not any(word in font.name for word in ("Last Resort", "Emoji"))
    }
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))


@cache
def _file_of(family: str) -> str:
    return findfont(FontProperties(family=[family]))


@cache
def _has(family: str, letter: str) -> bool:
    try:
        return get_font(_file_of(family)).get_char_index(ord(letter)) != 0
    except (OSError, RuntimeError):  # removed or damaged since Matplotlib listed it
        return False
