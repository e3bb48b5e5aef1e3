"""The stages that make models. docs/building.md describes them."""
