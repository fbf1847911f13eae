"""The model file: a zip of NumPy arrays, and a JSON header that says how they fit together.

Loading builds only the classes in `PARTS` and runs nothing from the file. Their field names are the
format: renaming one takes a new `FORMAT_VERSION`, and a migration of the older headers.
"""

import warnings
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from termkernel import __version__
from termkernel.errors import TermKernelError
from termkernel.methods.features import Features
from termkernel.methods.fitting import Fitted
from termkernel.methods.linear_machine import LinearMachine
from termkernel.model.trained import Model
from termkernel.representation.encoder import Encoder
from termkernel.representation.lsi import Projection
from termkernel.representation.terms import TermVectors
from termkernel.storage.arrays import HEADER, read_header, write_arrays
from termkernel.svm.machine import KernelMachine
from termkernel.text.tokeniser import Tokeniser

FORMAT = "termkernel model"
FORMAT_VERSION = 1
PARTS = {
    part.__name__: part
    for part in (Model, Tokeniser, Encoder, Fitted, Features, TermVectors, Projection,
                 KernelMachine, LinearMachine)
}  # fmt: skip
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
)


def save_model(model: Model, path: Path) -> None:
    arrays: dict[str, np.ndarray] = {}
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
    try:
        write_arrays(path, arrays, {**header, "model": _flatten(model, arrays)}, compress=True)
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
        with np.load(path, allow_pickle=False) as arrays:
            header["model"]["tokeniser"].setdefault("revision", 1)
            model = _rebuild(header["model"], arrays)
        sizes = (model.categories, model.marking_words, model.fitted.machine.intercepts)
        if {len(each) for each in sizes} != {len(model.fitted.thresholds)}:
            raise ValueError("The header and the arrays disagree.")
        if warning := model.tokeniser.stemmer_warning:
            warnings.warn(warning, stacklevel=2)
        return model
    except TermKernelError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise TermKernelError(f"{path} cannot be read: {error.strerror}.") from None
    except (*DAMAGE, OSError) as error:
        raise TermKernelError(
            f"{path} is damaged, or is not a termkernel model. Copy it again, or make a new one "
            "with `termkernel fit`."
        ) from error


def _flatten(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Return JSON that refers to the arrays which it adds to `arrays`."""
    if is_dataclass(value):
        named = {
            field.name: _flatten(getattr(value, field.name), arrays) for field in fields(value)
        }
        return {"part": type(value).__name__, **named}
    if sparse.issparse(value):
        pieces = _flatten([value.data, value.indices, value.indptr], arrays)
        return {"csr": pieces, "shape": list(map(int, value.shape))}
    if isinstance(value, np.ndarray | bytes):
        name, is_bytes = str(len(arrays)), isinstance(value, bytes)
        arrays[name] = np.frombuffer(value, np.uint8) if is_bytes else np.ascontiguousarray(value)
        return {"bytes" if is_bytes else "array": name}
    return [_flatten(item, arrays) for item in value] if isinstance(value, list | tuple) else value


def _rebuild(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    match value:
        case {"part": part, **named}:
            return PARTS[part](
                **{str(name): _rebuild(item, arrays) for name, item in named.items()}
            )
        case {"csr": pieces, "shape": shape}:
            matrix = sparse.csr_array(tuple(_rebuild(pieces, arrays)), shape=tuple(shape))
            matrix.check_format()
            return matrix
        case {"array": name}:
            return arrays[name]
        case {"bytes": name}:
            return arrays[name].tobytes()
        case list():
            return [_rebuild(item, arrays) for item in value]
    return value
