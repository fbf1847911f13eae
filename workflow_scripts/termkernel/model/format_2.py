"""The migration of model format 2, which kept only sums of its labelled rows for an estimate."""

from typing import Any


def migrated(model: dict[str, Any]) -> dict[str, Any]:
    """Return the same model in format 3. Those sums stay, as the `rectifier` of its assurance."""
    return {**model, "quantifier": None}
