"""The public data that the build learns from, as manifest.json lists it."""

from sources.download import download_data

__all__ = ["download_data"]
