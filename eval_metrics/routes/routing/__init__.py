"""Score a router, or its saved predictions."""
