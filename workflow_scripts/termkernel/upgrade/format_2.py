"""The migration of model format 2, which kept only sums of its labelled rows for an estimate."""

from typing import Any

from termkernel.features.encoders.files import EXPORT, LIBRARY


def migrated(model: dict[str, Any]) -> dict[str, Any]:
    """Return the same model in format 3. Those sums gave biased shares, and are not used."""
    return {**model, "quantifier": None, "views": list(map(_view, model["views"]))}


def _view(view: dict[str, Any]) -> dict[str, Any]:
    """An embedding was always the output, of an export or of the library."""
    if view["kind"] != "embedding":
        return view
    runtime = LIBRARY if view["pooling"] == LIBRARY else EXPORT
    return {**view, "part": "output", "inner_layers": False, "runtime": runtime}
