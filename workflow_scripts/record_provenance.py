"""Record what it takes to repeat the run."""

import json
import platform
from pathlib import Path
from typing import Any

from termkernel.io.saving import write_json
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
    record = {
        "format_version": 2,
        "corpus": json.loads(overview.read_bytes()),
        "seeds": {"seed": config["seed"], "repeats": list(range(config["repeats"]))},
        "config": config,
        "methods": {name: _recorded(method) for name, method in methods.items()},
        "encoders": {file.stem: _encoders_in(file) for file in encoders},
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
    return method
