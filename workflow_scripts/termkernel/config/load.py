"""From YAML files and overrides to checked settings."""

import warnings
from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from termkernel.config.kinds import UnknownKey
from termkernel.config.schema import Settings
from termkernel.errors import TermKernelError, TermKernelWarning
from termkernel.home import HOME
from termkernel.io.decoding import decoded
from termkernel.upgrade.configs import migrated_config

Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        """Refuse a repeated key, of which YAML would silently keep the last."""
        keys = [str(key.value) for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if keys[place] in keys[:place]:
                problem = f"the key '{key.value}' is there twice; join the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as stream, decoded(stream) as lines:
            text = lines.read()
        # Text pasted from a web page has no-break spaces.
        content = yaml.load(text.replace("\xa0", " "), _Loader)
    except OSError as error:
        raise TermKernelError(f"Cannot read {path}: {error.strerror}.") from None
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise TermKernelError(
            f"{path}{place} is not valid YAML: {problem or 'it is not text'}."
        ) from None
    if not isinstance(content, dict | None):
        raise TermKernelError(f"{path} should hold settings, such as 'repeats: 5'.")
    return content or {}


def merge(base: Any, override: Any) -> Any:
    """Sections merge and everything else replaces, as in Snakemake."""
    if not (isinstance(base, Mapping) and isinstance(override, Mapping)):
        return override
    return {**base, **{key: merge(base.get(key), value) for key, value in override.items()}}


def validate(model: type[Model], given: Any, *section: str) -> Model:
    """Turn the first fault into one line that starts with its key."""
    try:
        return model.model_validate(given)
    except ValidationError as errors:
        first = errors.errors()[0]
        cause = first.get("ctx", {}).get("error")
        key = [*section, *first["loc"], *([cause.key] if isinstance(cause, UnknownKey) else [])]
        raise TermKernelError(f"{'.'.join(map(str, key))}: {cause or first['msg']}") from None


def load_settings(*layers: Mapping[str, Any]) -> Settings:
    """Later layers override earlier ones. Every config comes in here, whatever its age."""
    return validate(Settings, migrated_config(reduce(merge, layers, {})))


def gather_settings(
    files: Iterable[Path], *overrides: Mapping[str, Any], folder: Path | None = None
) -> Settings:
    """For every command: the shipped config.yaml, the working folder's, `files` and `overrides`."""
    usual = dict.fromkeys([HOME / "config.yaml", *(folder or Path.cwd()).glob("config.yaml")])
    layers = [*map(read_settings, [*usual, *files]), *overrides]
    return load_settings(*map(_with_own_sheets, layers))


def _with_own_sheets(layer: Mapping[str, Any]) -> Mapping[str, Any]:
    """Sheets belong to their data, so a layer that names other data drops an earlier one's."""
    corpus = layer.get("corpus")
    if isinstance(corpus, Mapping) and "path" in corpus:
        return merge({"corpus": {"sheet_folder": None}}, layer)
    return layer


def read_settings(path: Path) -> dict[str, Any]:
    """Check a file by itself, so that a fault names it."""
    content = read_yaml(path)
    try:
        # What there is to warn of is said when the content is loaded for use.
        with warnings.catch_warnings(action="ignore", category=TermKernelWarning):
            load_settings(content)
    except TermKernelError as error:
        raise TermKernelError(f"{path}: {error}") from None
    return content
