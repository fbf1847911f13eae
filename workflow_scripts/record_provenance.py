"""Record what it takes to repeat the run."""

import json
import platform
from pathlib import Path
from typing import Any

from termkernel.io.saving import write_json
from termkernel.learners.registry import find_learner
from termkernel.workflow.digest import DISTRIBUTIONS, version


def main(
    overview: Path,
    encoders: list[Path],
    provenance: Path,
    config: Any,
    methods: Any,
    launched_with: dict[str, str],
) -> None:
    # These are the job's own versions, which under conda are not the launching interpreter's.
    libraries = {name: version(name) for name in DISTRIBUTIONS.values() if version(name)}
    tools = {"python": platform.python_version(), **launched_with}
    by_method = {file.stem: _encoders_in(file) for file in encoders}
    used = (encoder for each in by_method.values() for encoder in each)
    record = {
        "format_version": 1,
        "corpus": json.loads(overview.read_bytes()),
        "seeds": {"seed": config["seed"], "repeats": list(range(config["repeats"]))},
        "config": config,
        "methods": {name: _recorded(method) for name, method in methods.items()},
        "encoder": next((x for x in used if x["model"] == config["encoder"]["model"]), None),
        "encoders": by_method,
        "versions": tools | libraries,
    }
    write_json(provenance, record)


def _encoders_in(file: Path) -> list[dict[str, Any]]:
    fetched = json.loads(file.read_bytes())["encoders"]
    return [{"model": each["settings"]["model"], **each["source"]} for each in fetched]


def _recorded(method: dict[str, Any]) -> dict[str, Any]:
    """A view's kernel weight is its `share`, as in a definition."""
    for view in method["views"]:
        view["share"] = view.pop("kernel_weight")
    return method | _short_form(method)


def _short_form(method: dict[str, Any]) -> dict[str, Any]:
    """The views once more, under the keys of a definition without `views`."""
    first = method["views"][0]
    learner_keys = find_learner(method["learner"]).keys
    kernel = [key for key in ("sigma", "sigma_factor") if key in learner_keys]
    view, *extra = (
        {
            "representation": view["options"].get("representation", view["kind"]),
            "dimensions": view["options"].get("dimensions"),
            "fit_on": view["fit_on"] if view["kind"] == "lsi" else None,
            **{key: None if view is first else view[key] for key in ("share", "sigma_factor")},
        }
        for view in method["views"]
    )
    parameters = method["parameters"] | {key: first[key] for key in kernel}
    short = {"view": view, "extra_kernels": extra, "parameters": parameters}
    return short | {key: first[key] for key in ("weighting", "normalize")}
