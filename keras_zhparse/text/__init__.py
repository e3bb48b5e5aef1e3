"""In the graph: from strings to folded characters, with their sentences and constraints."""
