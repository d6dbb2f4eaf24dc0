"""Tables and macros for a paper."""
