"""From databases and run files to runs and the rows that they own. Knows no metric."""
