"""What a report was made from, and the check that it still follows from that."""
