"""The questions that one can ask of a campaign: extract, compare, gate and explain."""
