"""Filling the pages' templates."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from termkernel.control_characters import visible
from termkernel.reporting import wording

TEMPLATES = Path(__file__).with_name("templates")
WORDING = "capitalised figure listed of_hundred p_value plural points score signed spoken"
FILTERS: dict[str, Any] = {"thousands": "{:,}".format} | {
    name: getattr(wording, name) for name in WORDING.split()
}


@cache
def _environment() -> Environment:
    """It keeps the compiled templates."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= FILTERS
    return environment


def render(template: str, **shown: Any) -> str:
    return visible(_environment().get_template(template).render(template=template, **shown))


def was_rendered(template: str, path: Path) -> bool:
    with path.open("rb") as file:
        return f'<meta name="generator" content="termkernel {template}">'.encode() in file.read(500)
