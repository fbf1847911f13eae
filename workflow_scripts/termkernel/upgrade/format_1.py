"""The migration of model format 1, whose header named the classes and fields of its release."""

from itertools import pairwise
from typing import Any

import numpy as np

MEAN_POOLED = {"model": "", "prompt": "", "pooling": "mean"} | dict.fromkeys(
    ["revision", "sha256", "centre"]
)


def migrated(model: dict[str, Any]) -> dict[str, Any]:
    """Return the same model in format 2."""
    fitted = model["fitted"]
    tokeniser = _fields(model["tokeniser"], "Tokeniser") | {"revision": 1}
    parts = fitted["features"]["parts"]

    def view(part: dict[str, Any] | None) -> dict[str, Any]:
        if part is None:
            return {"kind": "embedding", **MEAN_POOLED, **_fields(model["encoder"], "Encoder")}
        if part["part"] == "Projection":
            return {**view(part["vectors"]), "kind": "lsi", "axes": part["axes"]}
        return {
            "kind": "terms",
            "tokeniser": tokeniser,
            "representation": part["kind"],
            "terms": "\n".join(model["terms"][column] for column in part["columns"]).encode(),
            "idf": part["idf"],
        }

    kept = ("method", "categories", "single_label", "marking_words", "text_columns")
    return {
        **{key: model[key] for key in kept},
        "classes": model["categories"],
        "indicator": False,
        "mix": {},
        "label_columns": [],
        **dict.fromkeys(["separator", "seen", "expected", "assurance"]),
        "tokeniser": tokeniser,
        "views": list(map(view, parts)),
        "machine": _machine(fitted["machine"], [bool(p and "idf" in p) for p in parts]),
        "thresholds": fitted["thresholds"],
    }


def _machine(machine: dict[str, Any], is_sparse: list[bool]) -> dict[str, Any]:
    first = {"weights": machine["weights"], "normalize": machine["normalize"]}
    if machine["part"] == "LinearMachine":
        kept = {key: machine[key] for key in ("coefficients", "intercepts")}
        return {"kind": "linear", "blocks": [{**first, "share": 1.0}], **kept}

    # All views stood side by side in one sparse matrix, the later ones at unit length.
    blocks = []
    spans = pairwise([0, *machine["ends"]])
    for (start, end), share, sparse in zip(spans, machine["shares"], is_sparse, strict=True):
        support = machine["support"][:, start:end]
        kernel = {"weights": np.ones((1, end - start)), "normalize": True} if start else first
        support = support if sparse else support.toarray()
        blocks.append({"support": support, "share": float(share), **kernel})
    arrays = ("sigmas", "kernel_of", "coefficients", "intercepts")
    return {"kind": "kernel", "blocks": blocks, **{key: machine[key] for key in arrays}}


def _fields(part: dict[str, Any], name: str) -> dict[str, Any]:
    if part["part"] != name:
        raise ValueError(f"{part['part']} stands in the place of {name}.")
    return {key: value for key, value in part.items() if key != "part"}
