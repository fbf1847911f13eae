"""The model file: a zip of NumPy arrays, and a JSON header that says how they fit together.

docs/model-file.md is the schema. A change to it takes a new `FORMAT_VERSION` and a migration.
"""

import importlib
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

from termkernel import __version__
from termkernel.errors import TermKernelError
from termkernel.model import format_1
from termkernel.model.model import Model
from termkernel.storage.arrays import HEADER, read_header
from termkernel.storage.tree import read_tree, write_tree
from termkernel.views.texts import Texts, restore_view
from termkernel.views.tokeniser import Tokeniser

FORMAT = "termkernel model"
FORMAT_VERSION = 2
PLAIN_KEYS = ("method", "categories", "classes", "single_label", "indicator", "thresholds",
              "marking_words", "text_columns", "mix")  # fmt: skip
MACHINES = {"kernel": "termkernel.svm.machine", "linear": "termkernel.svm.linear"}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError,
          RuntimeError, AttributeError)  # fmt: skip


def save_model(model: Model, path: Path) -> None:
    stored = {
        **{key: getattr(model, key) for key in PLAIN_KEYS},
        "views": [view.stored() for view in model.views],
        "machine": model.machine.stored(),
        "tokeniser": model.tokeniser.stored(),
    }
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
    try:
        write_tree(path, {**header, "model": stored})
    except OSError as error:
        raise TermKernelError(f"{path} cannot be written: {error.strerror}.") from None


def is_model(path: Path) -> bool:
    """A damaged model counts, since the advice for one is to make it again."""
    try:
        return read_header(path)["format"] == FORMAT
    except (*DAMAGE, OSError):
        with path.open("rb") as file:
            return not zipfile.is_zipfile(path) and file.read(41)[30:] == HEADER.encode()


def load_model(path: Path) -> Model:
    try:
        header = read_header(path)
        if header["format"] != FORMAT:
            raise ValueError(header["format"])
        if (version := header["format_version"]) > FORMAT_VERSION:
            raise TermKernelError(
                f"{path} has format version {version}, from termkernel {header['written_by']}. "
                f"This is termkernel {__version__}, which reads up to {FORMAT_VERSION}: upgrade it."
            )
        stored = read_tree(path)["model"]
        return _restored(format_1.migrated(stored) if version == 1 else stored)
    except TermKernelError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise TermKernelError(f"{path} cannot be read: {error.strerror}.") from None
    except (*DAMAGE, OSError) as error:
        raise TermKernelError(
            f"{path} is damaged, or is not a termkernel model. Copy it again, or make a new one "
            "with `termkernel fit`."
        ) from error


def _restored(stored: dict[str, Any]) -> Model:
    machine = importlib.import_module(MACHINES[stored["machine"].pop("kind")])
    model = Model(
        **{key: stored[key] for key in PLAIN_KEYS},
        views=[restore_view(**view) for view in stored["views"]],
        machine=machine.restore(**stored["machine"]),
        tokeniser=Tokeniser.of(**stored["tokeniser"]),
    )
    # One decision tries every array against the others.
    per_category = (model.decide(Texts.of(["a"]))[0], model.thresholds, model.marking_words)
    if {*map(len, per_category)} != {len(model.categories)} or sorted(model.categories) != sorted(
        map(str, model.classes)
    ):
        raise ValueError("The header and the arrays disagree.")
    tokenisers = [stored["tokeniser"], *(v["tokeniser"] for v in stored["views"] if "terms" in v)]
    for warning in {Tokeniser.of(**each).stemmer_warning for each in tokenisers} - {None}:
        warnings.warn(str(warning), stacklevel=3)
    return model
