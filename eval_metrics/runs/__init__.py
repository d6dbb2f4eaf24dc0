"""From the files of any harness to one table of runs."""
