"""Which tables and figures a report has, and how they are labelled."""
