"""The migration of reports whose manifest has version 1, as release 0.1.0 wrote them."""
