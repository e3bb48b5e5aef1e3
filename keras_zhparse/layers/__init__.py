"""The two papers' Keras layers."""

from keras_zhparse.layers.k_max_pooling import KMaxPooling
from keras_zhparse.layers.stack_tree_lstm_cell import StackTreeLSTMCell
from keras_zhparse.layers.wide_conv1d import WideConv1D

__all__ = ["KMaxPooling", "StackTreeLSTMCell", "WideConv1D"]
