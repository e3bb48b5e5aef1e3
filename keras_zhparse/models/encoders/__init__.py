"""An encoder has `width`, and `encode`, which gives each character a vector."""
