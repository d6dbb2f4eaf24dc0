"""Move the calls of one run into the journal, and back out of it."""

from collections.abc import Callable, Mapping, Sequence

from eval_metrics.files.user_code.calls import Calls, Step
from eval_metrics.files.user_code.identity import note_state
from eval_metrics.files.user_code.journal import Entry, Journal, digest
from eval_metrics.files.writer import writing

# Past this many calls, quick ones are saved together: to make them again costs less than to
# write each. A kill then loses no more work than the time below.
SAVED_SINGLY = 2000
MOST_UNSAVED_SECONDS = 0.005


class Recording:
    """The link between the calls of one run and the journal."""

    def __init__(
        self,
        journal: Journal,
        calls: Calls,
        steps: Sequence[Step],
        name: str,
        key: Callable[[int], str],
    ) -> None:
        self.calls = calls
        self.restored = 0
        self._journal = journal
        self._codes = [step.code for step in steps]
        self.prefix = digest(repr([name, *(code.identity for code in self._codes)]))
        self._content = key
        self._saved: set[int] = set()
        self._waiting: list[int] = []
        self._waiting_seconds = 0.0

    def restore(self, saved: Mapping[str, Entry]) -> Sequence[int]:
        """Fill in the calls that were saved, and give the positions of the rest."""
        calls, everything = self.calls, range(len(self.calls.values))
        if not saved:
            return everything
        for at in everything:
            if entry := saved.get(self._key(at)):
                calls.values[at], calls.seconds[at], usage = entry
                if usage:
                    calls.usage[at] = usage
                self._saved.add(at)
        self.restored = len(self._saved)
        return [at for at in everything if at not in self._saved]

    def start_journal(self) -> None:
        """Mark the run as under way, so that a later one does not resume from an older report."""
        if not self._journal.exists():
            self._append(list(self._saved))

    def note_sources(self) -> None:
        self._journal.note_sources(self._codes)

    def note_states(self) -> None:
        for code in self._codes:
            if code.fingerprint:
                note_state(code.target, code.fingerprint)

    def record(self, at: int) -> None:
        """Save a call that has just finished, unless it failed."""
        if (seconds := self.calls.seconds[at]) is None:
            return
        self._waiting.append(at)
        self._waiting_seconds += seconds
        if len(self._saved) < SAVED_SINGLY or self._waiting_seconds > MOST_UNSAVED_SECONDS:
            self.note_sources()
            self._append(self._waiting)

    def save(self) -> None:
        """Save every answered call that is not saved yet."""
        answered = (at for at, seconds in enumerate(self.calls.seconds) if seconds is not None)
        if unsaved := [at for at in answered if at not in self._saved]:
            self._append(unsaved)

    def _key(self, at: int) -> str:
        return digest(self.prefix + self._content(at))

    def _append(self, positions: list[int]) -> None:
        values, seconds, usage = self.calls.values, self.calls.seconds, self.calls.usage
        entries = {self._key(at): (values[at], seconds[at], usage.get(at)) for at in positions}
        with writing(self._journal.path):
            self._journal.append(entries)
        self._saved.update(positions)
        self._waiting, self._waiting_seconds = [], 0.0
