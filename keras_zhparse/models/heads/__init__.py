"""Implementations of `contracts.Head`."""
