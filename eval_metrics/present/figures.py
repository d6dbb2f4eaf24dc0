"""Draw and save with Matplotlib so that the same figure is the same bytes, on any user's set-up."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# Blanked, since they hold dates and versions.
_METADATA = {
    "pdf": ("Creator", "Producer", "CreationDate"),
    "svg": ("Creator", "Date", "Format", "Type"),
    "png": ("Software",),
}
FORMATS = tuple(_METADATA)

# Matplotlib's settings, fonts and caches belong to the whole process.
_DRAWING = threading.RLock()


@contextmanager
def plain_settings() -> Iterator[None]:
    """Matplotlib's defaults in place of the user's, which come back afterwards. $x$ stays text.

    Only one thread at a time is inside. All drawing, measuring and saving belongs here.
    """
    with _DRAWING, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({"svg.hashsalt": "eval-metrics", "text.parse_math": False})
        yield


def saved(figure: Figure, suffix: str) -> bytes:
    content = BytesIO()
    # For flat colours, this level is as small as the default and three times as quick.
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}} if suffix == "png" else {}
    figure.savefig(content, format=suffix, metadata=dict.fromkeys(_METADATA[suffix]), **options)
    return content.getvalue()
