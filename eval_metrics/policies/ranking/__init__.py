"""From the decisions of each policy to its metrics, its rank and its verdict."""
