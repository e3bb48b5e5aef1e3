"""Scores from raw text: the two sides need share only their characters."""

from keras_zhparse.evaluation.scores import score

__all__ = ["score"]
