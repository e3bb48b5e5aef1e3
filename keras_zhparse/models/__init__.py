"""Encoders, heads, presets, the inference graph, saving and loading."""
