"""Search over scores: CKY and the transition system."""
