"""Keep a question out of a report when users' code hands it back."""

import re
from collections.abc import Iterable

WITHHELD = "[withheld]"
# A shorter text, such as "help" or "yes", cannot be told from a label or a reason's own words.
SHORTEST_PRIVATE_TEXT = 10


def withheld(text: str, private_texts: Iterable[str]) -> str:
    """The text with each whole quotation of a private one taken out, in any letter case."""
    if len(text) < SHORTEST_PRIVATE_TEXT:
        return text
    for private in sorted(map(str.strip, private_texts), key=len, reverse=True):
        if len(private) >= SHORTEST_PRIVATE_TEXT and private.lower() in text.lower():
            text = re.sub(rf"(?i)(?<![a-z0-9]){re.escape(private)}(?![a-z0-9])", WITHHELD, text)
    return text
