"""Puts the workflow inside the wheel's package. An editable install uses the checkout's."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WORKFLOW = (
    "Snakefile",
    "config.yaml",
    "envs",
    "profiles",
    "rules",
    "schemas",
    "workflow_scripts/*.py",
)


class CarryWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        for pattern in WORKFLOW if version != "editable" else ():
            for path in root.glob(pattern):
                build_data["force_include"][str(path)] = (
                    f"termkernel/packaged/{path.relative_to(root)}"
                )
