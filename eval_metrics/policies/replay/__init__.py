"""Loading the candidate policies, and asking each about every request of a log."""
