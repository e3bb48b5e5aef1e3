"""The stages that make the shipped models. docs/building.md describes them."""
