"""The Stack-Tree LSTM transition parser, and the variants of its paper."""
