"""KMCNN with CKY, and the two baselines of its paper."""
