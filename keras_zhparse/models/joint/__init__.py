"""The joint parser: convolutions or BERT, under heads for words, arcs and phrases."""
