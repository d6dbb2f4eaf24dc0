"""Numbers from the evidence of AI-agent experiments."""
