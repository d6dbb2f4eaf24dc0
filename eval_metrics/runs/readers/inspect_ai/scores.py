"""The scores in an Inspect log: their names, and their values as numbers."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.values import MAX_MAGNITUDE, is_missing, read_number
from eval_metrics.runs.readers.inspect_ai.files import InspectLog, InspectSample
from eval_metrics.runs.readers.log import (
    UnusableLogError,
)

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


class ScoreName(NamedTuple):
    """A scorer and, if its values are dicts, one of their keys."""

    scorer: str
    key: str | None = None

    def __str__(self) -> str:
        return self.scorer if self.key is None else f"{self.scorer}.{self.key}"

    def value(self, sample: InspectSample) -> object:
        score = (sample.scores or {}).get(self.scorer)
        value = score.value if score else None
        if self.key is not None:
            value = value.get(self.key) if isinstance(value, dict) else None
        return value

    def of(self, sample: InspectSample) -> float | None:
        value = self.value(sample)
        if isinstance(value, str):
            return _GRADES[value] if value in _GRADES else _word_or_number(value)
        if isinstance(value, int | float) and abs(value) <= MAX_MAGNITUDE:
            return float(value)
        return None


def _word_or_number(text: str) -> float | None:
    return _WORDS.get(text.lower(), read_number(text))


def refuse_unknown_grades(path: Path, name: ScoreName, unscored: Iterable[InspectSample]) -> None:
    """Inspect only warns of such a value, and it is no crash either."""
    for sample in unscored:
        value = name.value(sample)
        if isinstance(value, list) or (isinstance(value, str) and not is_missing(value)):
            # Anything longer than a word may quote a transcript.
            is_word = isinstance(value, str) and len(value.split()) == 1
            raise InputError(
                f"{path}: the score {quoted(str(name))} of sample {quoted(sample.id)} is "
                f"{quoted(value) if is_word else 'a text or a list'}, which Inspect has no number "
                "for. Have the scorer give C, P, I, N, yes, no or a number, or choose another with "
                "--score."
            )


def score_names(log: InspectLog, samples: list[InspectSample]) -> list[ScoreName]:
    scorers: dict[str, dict[str | None, None]] = {}
    for figures in log.results.scores if log.results else []:
        scorers[figures.scorer or figures.name] = {}
    for sample in samples:
        for scorer, score in (sample.scores or {}).items():
            keys = scorers.setdefault(scorer, {})
            if isinstance(score.value, dict):
                keys.update(dict.fromkeys(score.value))
            elif score.value is not None:
                keys[None] = None
    return [ScoreName(scorer, key) for scorer, keys in scorers.items() for key in keys]


def choose_score(
    path: Path, names: list[ScoreName], samples: list[InspectSample], score: str | None
) -> ScoreName | None:
    asked = [name for name in names if score in (None, str(name), name.scorer, name.key)]
    for name in asked:
        if any(name.of(sample) is not None for sample in samples):
            return name
    if asked:
        raise UnusableLogError(
            path,
            f"the values of the score {quoted(str(asked[0]))} are not numbers or grades, so they "
            "have no mean. Choose another with --score.",
        )
    return None
