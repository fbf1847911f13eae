"""The migration of model format 3, whose rows were only a text."""

from typing import Any


def migrated(model: dict[str, Any]) -> dict[str, Any]:
    """Return the same model in format 4."""
    return {**model, "fields": []}
