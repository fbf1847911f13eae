"""Filling the pages' templates."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, filters: Mapping[str, Callable[..., str]], **shown: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"thousands": "{:,}".format, "score": "{:.3f}".format, **filters}
    return environment.get_template(template).render(template=template, **shown)


def was_rendered(template: str, path: Path) -> bool:
    with path.open("rb") as file:
        return f'<meta name="generator" content="termkernel {template}">'.encode() in file.read(500)
