"""The ways to get Documents: what they share, and the parser in this process."""
