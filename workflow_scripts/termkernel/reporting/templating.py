"""Filling the pages' templates."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from termkernel.control_characters import visible
from termkernel.reporting.wording import capitalised, figure, listed, p_value, score, signed, spoken

TEMPLATES = Path(__file__).with_name("templates")
FILTERS: dict[str, Any] = {"thousands": "{:,}".format} | {
    each.__name__: each for each in (capitalised, figure, listed, p_value, score, signed, spoken)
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
