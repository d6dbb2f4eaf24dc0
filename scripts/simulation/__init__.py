"""The simulations behind docs/statistics.md. All of their data is synthetic."""
