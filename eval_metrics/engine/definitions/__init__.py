"""A user's own metrics, from TOML, made of the same kinds as the built-in ones."""

from eval_metrics.engine.definitions.reading import FORMAT_VERSION, read_definitions

__all__ = ["FORMAT_VERSION", "read_definitions"]
