"""The joint network again in PyTorch, which trains it faster.

It imports no TensorFlow. Its parts have the names of the Keras model's, and a test
holds the two to the same results.
"""
