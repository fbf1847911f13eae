"""Functions in a user's own file, named as `file.py:function`."""

import hashlib
import inspect
import json
import logging
import random
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.errors import TermKernelError, suggest
from termkernel.seeds import USUAL_SEED

log = logging.getLogger(__name__)

_IMPORTED: dict[str, Path] = {}  # the user's modules, each with its folder


# `--config` hands over every nested value as text, and so does YAML a number such as 1e-3.
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
FLAGS = {"true": True, "false": False}


def plugin_file(name: str) -> Path | None:
    """None for a name without a file."""
    file, colon, _ = name.rpartition(":")
    return Path(file).expanduser() if colon else None


def is_own(part: object) -> bool:
    """Whether it is the user's function, and no name of ours."""
    return callable(part) or (isinstance(part, str) and plugin_file(part) is not None)


def existing_file(name: str, of: str) -> Path:
    if not (file := plugin_file(name)):
        raise TermKernelError(f"The {of} '{name}' should be a file and a function: mine.py:build")
    if not file.is_file():
        raise TermKernelError(f"The {of} file {file} does not exist.")
    return file


@contextmanager
def _module(file: Path) -> Iterator[ModuleType]:
    """A new one, which imports the modules beside it, and not their namesakes beside another."""
    folder = file.parent
    module = ModuleType(file.stem)
    module.__file__ = str(file)
    for name in [name for name, origin in _IMPORTED.items() if origin != folder]:
        sys.modules.pop(name, None)
        del _IMPORTED[name]
    before = set(sys.modules)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # its functions may import later
    spec = find_spec(file.stem) if file.stem.isidentifier() else None
    if spec and spec.origin == str(file):  # pickle looks there, unless another module has the name
        module.__spec__, sys.modules[file.stem] = spec, module
    sys.path.insert(0, str(folder))
    try:
        yield module
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            top = folder / name.partition(".")[0]
            origin = Path(getattr(sys.modules[name], "__file__", None) or "")
            if origin == top.with_suffix(".py") or origin.is_relative_to(top):
                _IMPORTED[name] = folder


def load_plugin(name: str, of: str) -> Callable[..., Any]:
    file = existing_file(name, of)
    function = name.rpartition(":")[2]
    try:
        with _module(file.resolve()) as module:
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        log.debug("%s cannot be loaded.", file, exc_info=True)
        frames = traceback.extract_tb(error.__traceback__)
        line = "".join([f", line {f.lineno}" for f in frames if f.filename == str(file)][-1:])
        raise TermKernelError(f"{file}{line}: {type(error).__name__}: {error}") from error
    functions = {name: item for name, item in vars(module).items() if callable(item)}
    if function not in functions:
        raise TermKernelError(
            f"{file} has no function '{function}'. {suggest(function, functions)}"
        )
    return functions[function]


@dataclass(frozen=True)
class OwnFunction:
    role: str  # such as "kernel"
    function: str | Callable[..., Any]  # file.py:name, or from Python the function itself
    params: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.role} {name_of(self.function)}"

    def __call__(self, *arguments: Any, **offered: Any) -> Any:
        """What is `offered` goes only to a function that names it, and gives way to `params`."""
        named = self._signature.parameters
        keywords = {name: value for name, value in offered.items() if name in named}
        for name, value in self.params.items():
            keywords[name] = _as_meant(value, named[name].default if name in named else None)
        with self.blamed():
            return self._loaded(*arguments, **keywords)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            log.debug("The %s failed.", self, exc_info=True)  # for the job's log
            raise TermKernelError(f"The {self} failed: {type(error).__name__}: {error}") from error

    def names(self, argument: str) -> bool:
        return argument in self._signature.parameters

    def accepted(self, params: Mapping[str, Any]) -> dict[str, Any]:
        named = self._signature.parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in named.values())
        return {name: value for name, value in params.items() if takes_any or name in named}

    def checked(self, returned: Any, shape: tuple[int, int | None], meaning: str) -> Any:
        """Return finite numbers of this shape, as a dense or a CSR array. None is any width."""
        try:
            is_sparse = sparse.issparse(returned)
            matrix = sparse.csr_array(returned, dtype=float) if is_sparse else np.asarray(returned)
            matrix = matrix.astype(float, copy=False)
        except (TypeError, ValueError):
            kind = type(returned).__name__
            raise TermKernelError(f"The {self} returned a {kind} that is no matrix.") from None
        rows, columns = shape
        has_rows = matrix.ndim == 2 and matrix.shape[0] == rows
        if not (has_rows and matrix.shape[1] and columns in (None, matrix.shape[1])):
            wanted = f"({rows}, {columns or 'any'})"
            raise TermKernelError(
                f"The {self} returned the shape {matrix.shape}, not {meaning}, {wanted}."
            )
        if not np.isfinite(matrix.data if is_sparse else matrix).all():
            raise TermKernelError(f"The {self} returned NaN or infinity: mind empty cells.")
        return matrix

    def stored(self) -> dict[str, Any]:
        """Its name alone. The code stays in the user's file."""
        if not isinstance(self.function, str):
            raise TermKernelError(
                f"A model file holds no code, so it can only name the {self}. Put that in a file, "
                "and give it as file.py:name."
            )
        file = existing_file(self.function, self.role)
        return {
            "role": self.role,
            "file": file.name,
            "name": self.function.rpartition(":")[2],
            "sha256": source_hash(file.read_bytes()),
            "params": json.dumps(dict(self.params)),
        }

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("role", "function", "params")}

    @cached_property
    def _loaded(self) -> Callable[..., Any]:
        return self.function if callable(self.function) else load_plugin(self.function, self.role)

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self._loaded)


def named_or_own(role: str, part: Any) -> str | OwnFunction:
    return OwnFunction(role, part) if is_own(part) else part


@contextmanager
def seeded() -> Iterator[None]:
    """Splitters, the candidates of a grid and users' own steps draw from the global generators."""
    numpys = np.random.get_state()  # noqa: NPY002
    pythons = random.getstate()
    np.random.seed(USUAL_SEED)  # noqa: NPY002
    random.seed(USUAL_SEED)
    try:
        yield
    finally:
        np.random.set_state(numpys)  # noqa: NPY002
        random.setstate(pythons)


def name_of(function: object) -> str:
    if isinstance(function, OwnFunction):
        function = function.function
    return str(getattr(function, "__name__", function))


def source_hash(source: bytes) -> str:
    return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()


def _as_meant(value: Any, default: Any) -> Any:
    """Text that spells a number or a truth value is one, unless the default is text."""
    if not isinstance(value, str) or isinstance(default, str):
        return value
    if NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return FLAGS.get(value.lower(), value)
