"""The joint network again in PyTorch, which trains it on a GPU in minutes.

It imports neither TensorFlow nor the package. Its parts have the names of the Keras model's, and a
test holds the two to the same results.
"""
