"""The command line: options, display and exit codes. Computes nothing."""
