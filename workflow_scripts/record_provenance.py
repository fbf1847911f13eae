"""Record what it takes to repeat the run."""

import json
import platform
from pathlib import Path
from typing import Any

from termkernel.storage.atomic import write_json
from termkernel.workflow.digest import DISTRIBUTIONS, version


def main(
    overview: Path, provenance: Path, config: Any, methods: Any, launched_with: dict[str, str]
) -> None:
    # These are the job's own versions, which under conda are not the launching interpreter's.
    libraries = {name: version(name) for name in DISTRIBUTIONS.values() if version(name)}
    tools = {"python": platform.python_version(), **launched_with}
    record = {
        "format_version": 1,
        "corpus": json.loads(overview.read_bytes()),
        "seeds": {"seed": config["seed"], "repeats": list(range(config["repeats"]))},
        "config": config,
        "methods": methods,
        "versions": tools | libraries,
    }
    write_json(provenance, record)
