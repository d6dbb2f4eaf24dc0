"""Check an application's answers. Reports hold verdicts, never an answer's text."""
