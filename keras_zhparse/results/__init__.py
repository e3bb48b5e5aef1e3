"""Results as plain data, and their formats. Nothing here imports TensorFlow."""
