"""The classical models."""

CLASSICAL: dict[str, object] = {}
