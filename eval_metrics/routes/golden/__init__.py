"""The golden set: its questions, its labels and the checks on its answers."""
