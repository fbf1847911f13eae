"""The model file: a zip of NumPy arrays, and a JSON header that says how they fit together.

schemas/model-file.md is the schema. A change to it takes a new `FORMAT_VERSION` and a migration.
"""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from termkernel import __version__
from termkernel.claims.calibrator import Calibrator
from termkernel.claims.novelty import Novelty
from termkernel.claims.quantifier import Quantifier
from termkernel.data.dataset import Schema
from termkernel.data.duplicates import Seen, Signatures
from termkernel.data.fields import Field
from termkernel.errors import TermKernelError, warn
from termkernel.features.embedding import Embedding
from termkernel.features.encoders.files import EXPORT
from termkernel.features.texts import Texts, restore_view
from termkernel.features.tokeniser import Tokeniser
from termkernel.io.arrays import HEADER, read_header, read_tree, write_tree
from termkernel.io.notes import inflected
from termkernel.model.model import Claims, Model, Taught
from termkernel.options import option
from termkernel.plugins import OwnFunction, existing_file, source_hash
from termkernel.svm.blocks import restore_predictor, stored_predictor
from termkernel.upgrade.models import KEPT_LIKENESSES, upgraded

Code = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
KEYS = {"role", "file", "name", "sha256", "params"}

FORMAT = "termkernel model"
FORMAT_VERSION = 5
# The fields that are stored as they are, under their own names: of a model, its schema and claims.
MODEL_KEYS = (
    "method",
    "categories",
    "single_label",
    "thresholds",
    "marking_words",
    "checks_language",
)
SCHEMA_KEYS = tuple(each.name for each in fields(Schema) if each.name != "fields")
CLAIMS_KEYS = ("expected", "no_sample", "withdrawn_promise")
LIKENESSES = {"signatures": Signatures, **KEPT_LIKENESSES}
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
    AttributeError,
)


def needed_code(stored: Any) -> str | None:
    """A sentence on the functions that a stored model needs, if there are any."""
    functions = [parent[key] for parent, key in _places(stored)]
    if not functions:
        return None
    names = dict.fromkeys("the {role} {file}:{name}".format(**each) for each in functions)
    files = list(dict.fromkeys(each["file"] for each in functions))
    how = option("code", files[0])
    if files[1:]:
        how = f"{option('code')} for each of its files"
    return f"This model needs code of its own, {' and '.join(names)}. It runs that only with {how}."


def bind_code(stored: Any, code: Code, model: Path) -> None:
    """Put an `OwnFunction` in each one's place. Without that, no part of a model can call it."""
    given = [code] if isinstance(code, str | os.PathLike) else code
    files = [Path(file).expanduser() for file in given]
    places = list(_places(stored))
    by_name = {file.name: file for file in files}
    needed = {parent[key]["file"] for parent, key in places}
    if len(needed) == len(files) == 1:  # it may have been renamed
        by_name = dict.fromkeys(needed, files[0])
    if needed - by_name.keys():
        raise TermKernelError(f"{model}: {needed_code(stored)} Name only a file that you trust.")

    changed = set()
    for parent, key in places:
        each = parent[key]
        if not each["name"].isidentifier():
            raise ValueError("That is no function's name.")
        function = f"{by_name[each['file']]}:{each['name']}"
        file = existing_file(function, each["role"])
        if source_hash(file.read_bytes()) != each["sha256"]:
            changed.add(file)
        parent[key] = OwnFunction(each["role"], function, json.loads(each["params"]))
    for file in sorted(changed):
        warn(f"{file} has changed since {model} was fitted. If its results have, fit it again.")


def _places(node: Any) -> Iterator[tuple[Any, Any]]:
    """Each stored function, as the dict or list that holds it and its key there."""
    if not isinstance(node, dict | list):
        return
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(child, dict) and child.keys() == KEYS:
            yield node, key
        else:
            yield from _places(child)


def save_model(model: Model, path: Path) -> str | None:
    """Return a sentence on the user's code that the file needs, if it needs any."""
    views = [view.stored() for view in model.views]  # first, since a view says why it cannot be
    predictor = stored_predictor(model.predictor)
    if model.calibration_model:
        predictor["witness"] = stored_predictor(model.calibration_model)
    stored = {
        **{key: vars(model)[key] for key in MODEL_KEYS},
        **{key: vars(model.schema)[key] for key in SCHEMA_KEYS},
        **{key: vars(model.claims)[key] for key in CLAIMS_KEYS},
        "fields": [field._asdict() for field in model.schema.fields],
        "mix": model.weight_by_title,
        "views": views,
        "machine": predictor,
        "tokeniser": model.tokeniser.stored(),
        "seen": model.seen and {**model.seen._asdict(), "likeness": model.seen.likeness.stored()},
        "taught": model.taught and model.taught._asdict(),
        "assurance": model.claims.calibrator and model.claims.calibrator.stored(),
        "novelty": model.claims.novelty and model.claims.novelty.stored(),
        "quantifier": model.claims.quantifier and model.claims.quantifier.stored(model.views),
    }
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
    try:
        write_tree(path, {**header, "model": stored})
    except OSError as error:
        raise TermKernelError(f"{path} cannot be written: {error.strerror}.") from None
    if any(view.get("texts") for view in views):
        warn(f"{path} holds the training texts, on which your view is fitted again at each load.")
    return needed_code(stored)


def needed_encoders(model: Model) -> str | None:
    """A sentence on the encoders that the model's file does not hold, if there are any."""
    records = [view.encoder.record for view in model.views if isinstance(view, Embedding)]
    outside = list(dict.fromkeys(each["model"] for each in records if each["runtime"] != EXPORT))
    if not outside:
        return None
    encoders = f"{inflected(len(outside), 'encoder')} {' and '.join(outside)}"
    return f'The file does not hold the {encoders}. It needs the extra "embed".'


def is_model(path: Path) -> bool:
    """A damaged model counts, since the advice for one is to make it again."""
    try:
        return read_header(path)["format"] == FORMAT
    except (*DAMAGE, OSError):
        with path.open("rb") as file:
            return not zipfile.is_zipfile(path) and file.read(41)[30:] == HEADER.encode()


def load_model(path: Path, code: Code = ()) -> Model:
    """`code` names the user's files that may be run, if the model has a view or kernel there."""
    try:
        header = read_header(path)
        if header["format"] != FORMAT:
            raise ValueError(header["format"])
        if (version := header["format_version"]) > FORMAT_VERSION:
            raise TermKernelError(
                f"{path} has format version {version}, from termkernel {header['written_by']}. "
                f"This is termkernel {__version__}, which reads up to {FORMAT_VERSION}: upgrade it."
            )
        stored = upgraded(read_tree(path)["model"], version)
        bind_code(stored, code, path)
        return _restored(stored)
    except TermKernelError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise TermKernelError(f"{path} cannot be read: {error.strerror}.") from None
    except (*DAMAGE, OSError) as error:
        raise TermKernelError(
            f"{path} is damaged, or is not a termkernel model. Copy it again, or fit a new one."
        ) from error


def _restored(stored: dict[str, Any]) -> Model:
    single_label = stored["single_label"]
    views = [restore_view(**view) for view in stored["views"]]
    seen = stored["seen"] and _restored_seen(**stored["seen"])
    quantifier = stored["quantifier"]
    calibrator = stored["assurance"]
    calibration_model = stored["machine"].get("witness")
    schema = Schema(
        **{key: stored[key] for key in SCHEMA_KEYS},
        fields=[Field(**field) for field in stored["fields"]],
    )
    claims = Claims(
        **{key: stored[key] for key in CLAIMS_KEYS},
        calibrator=calibrator
        and Calibrator.restore(stored["categories"], single_label, calibrator),
        novelty=stored["novelty"] and Novelty(**stored["novelty"]),
        quantifier=quantifier and Quantifier.restore(quantifier, views, single_label, seen),
    )
    model = Model(
        **{key: stored[key] for key in MODEL_KEYS},
        weight_by_title=stored["mix"],
        views=views,
        predictor=restore_predictor(**stored["machine"]),
        calibration_model=calibration_model and restore_predictor(**calibration_model),
        tokeniser=Tokeniser.of(**stored["tokeniser"]),
        schema=schema,
        seen=seen,
        taught=stored["taught"] and Taught(**stored["taught"]),
        claims=claims,
    )
    if not _fits_together(model):
        raise ValueError("The header and the arrays disagree.")
    tokenisers = [stored["tokeniser"], *(v["tokeniser"] for v in stored["views"] if "terms" in v)]
    for warning in {Tokeniser.of(**each).stemmer_warning for each in tokenisers} - {None}:
        warn(str(warning))
    return model


def _restored_seen(likeness: dict[str, Any], **arrays: Any) -> Seen:
    kind = LIKENESSES[likeness.pop("kind")]
    return Seen(likeness=kind(**likeness), **arrays)


def _fits_together(model: Model) -> bool:
    """One prediction tries most arrays against the others."""
    decisions = model.predict(Texts.of(["a"])).decisions[0]
    per_category: list[Any] = [decisions, model.thresholds, model.marking_words]
    if model.seen:
        *arrays, likeness = model.seen
        if {array.shape[0] for array in arrays} != {likeness.rows}:
            return False
        per_category.append(model.seen.labels.sum(axis=0))
    if model.taught:
        if len(model.taught.fingerprints) != len(model.taught.margins):
            return False
        per_category.append(model.taught.margins[0])
    if calibrator := model.claims.calibrator:
        if calibrator.reference.shape[1:] != (2,):
            return False
        per_category.append(calibrator.calibration.offsets)
    if model.claims.quantifier:
        per_category.append(model.claims.quantifier.predictor.labels[0])
    same_names = sorted(model.categories) == sorted(map(str, model.schema.classes))
    return same_names and {*map(len, per_category)} == {len(model.categories)}
