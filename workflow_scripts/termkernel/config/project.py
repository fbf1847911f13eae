"""A project: a folder whose config.yaml names the data, and a folder for the sheets."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from termkernel.config.corpus import CorpusSettings
from termkernel.config.load import gather_settings, read_yaml
from termkernel.config.schema import Settings
from termkernel.errors import TermKernelError

CONFIG = "config.yaml"
SHEETS = "sheets"
MODELS = "models"

_HEAD = (
    "# A termkernel project. For every other setting, see what `termkernel init all.yaml` writes.\n"
)
_CLASSES = "  # classes: classes.csv  # to describe, rename, merge or split the classes\n"


def config_text(corpus: Mapping[str, Any]) -> str:
    """One line for each of these keys of `corpus`."""
    lines = yaml.safe_dump(
        {"corpus": {**corpus, "sheet_folder": SHEETS}},
        default_flow_style=None if any(isinstance(x, list) for x in corpus.values()) else False,
        sort_keys=False,
        allow_unicode=True,
        width=sys.maxsize,
    )
    return _HEAD + lines + ("" if "classes" in corpus else _CLASSES)


def is_project(folder: Path) -> bool:
    """Another program's config.yaml makes none, and is no fault."""
    try:
        corpus = read_yaml(folder / CONFIG).get("corpus")
    except TermKernelError:
        if (folder / CONFIG).exists() and (folder / SHEETS).is_dir():
            raise
        return False
    return isinstance(corpus, dict) and bool(corpus.get("sheet_folder"))


def project_settings(folder: Path, *overrides: Mapping[str, Any]) -> Settings:
    """With the paths of the data as seen from the working folder."""
    if not is_project(folder):
        raise TermKernelError(
            f"{folder.resolve()} is no project: it has no {CONFIG} with corpus.sheet_folder. "
            "Make it one with `init`."
        )
    settings = gather_settings([], *overrides, folder=folder)
    return settings.model_copy(update={"corpus": seen_from_outside(settings.corpus, folder)})


def seen_from_outside(corpus: CorpusSettings, folder: Path) -> CorpusSettings:
    def moved(path: str | Path) -> str:
        return str(folder / Path(path).expanduser())

    single = {
        "test": corpus.test,
        "sheet_folder": corpus.sheet_folder,
        "classes": next(iter(corpus.class_files()), None),
        "vectors": corpus.reading.vector_file,
    }
    paths = {key: moved(path) for key, path in single.items() if path}
    return corpus.model_copy(update={**paths, "path": list(map(moved, corpus.named_paths()))})
