"""In the graph: from strings to constrained characters, and from decoded arrays to strings."""
