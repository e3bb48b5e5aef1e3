"""Drawings of a Document: `terminal` in text, and `html` in SVG."""
