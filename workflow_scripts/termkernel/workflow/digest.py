"""Digests of the code that a job runs. Snakemake itself sees neither imports nor upgrades."""

import ast
import hashlib
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import metadata
from importlib.util import decode_source
from itertools import product
from pathlib import Path

from termkernel.home import LIBRARY, SCRIPTS
from termkernel.io.digest import digest

# The libraries whose version can change a result: import name → distribution.
DISTRIBUTIONS = {
    "Stemmer": "PyStemmer",
    "matplotlib": "matplotlib",
    "numba": "numba",
    "numpy": "numpy",
    "onnxruntime": "onnxruntime",
    "pandas": "pandas",
    "regex": "regex",
    "scipy": "scipy",
    "sentence_transformers": "sentence-transformers",
    "sklearn": "scikit-learn",
    "tokenizers": "tokenizers",
}
PUBLIC_ESTIMATORS = ("termkernel.model.estimator", "termkernel.svm.classifier")

_installed = cache(metadata.packages_distributions)


@cache
def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


@cache
def version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


@cache
def code_digest(script: str | None, *modules: str) -> str:
    """Cover a script, the library modules that it reaches, and the versions they import.

    `modules` are those it imports by name at run time. No path enters the digest.
    """
    first = [*([SCRIPTS / f"{script}.py"] if script else []), *_files_of(modules)]
    files = _reached(first, lambda names, importer: _files_of(names))
    imported = _packages(files)
    versions = {name: version(DISTRIBUTIONS[name]) for name in imported & DISTRIBUTIONS.keys()}
    return digest([sorted(map(file_digest, files)), versions])


@cache
def plugin_files(plugin: Path) -> set[Path]:
    """A user's file, and the modules beside it that it reaches."""

    def beside(names: Iterable[str], importer: Path) -> Iterator[Path]:
        """An import runs each package on its way, and a relative one may start from any above."""
        above = [folder for folder in importer.parents if folder.is_relative_to(plugin.parent)]
        for path, name in product(above, names):
            for part in filter(None, name.split(".")):
                path /= part
                yield from (Path(f"{path}.py"), path / "__init__.py")

    return _reached([plugin], beside)


@cache
def plugin_digest(plugin: Path) -> str:
    """Cover a user's files and the libraries they import."""
    files = plugin_files(plugin)
    imported = _packages(files) - sys.stdlib_module_names - {""}
    versions = {name: version(name) for package in imported for name in _distributions(package)}
    ours = LIBRARY.name in imported and code_digest(None, *PUBLIC_ESTIMATORS)
    return digest([sorted(map(file_digest, files)), versions, ours])


def _distributions(package: str) -> list[str]:
    """Asking all that are installed is slow, and an editable one may not say what it holds."""
    named = DISTRIBUTIONS.get(package, package)
    return [named] if version(named) else _installed().get(package, [])


def _packages(files: Iterable[Path]) -> set[str]:
    return {name.partition(".")[0] for file in files for name in _dependencies(file)[0]}


def _reached(pending: list[Path], find: Callable[[list[str], Path], Iterable[Path]]) -> set[Path]:
    files: set[Path] = set()
    while pending:
        if (file := pending.pop()) not in files and file.is_file():
            files.add(file)
            imported, data = _dependencies(file)
            pending += [*find(imported, file), *data]
    return files


def _files_of(modules: Iterable[str]) -> Iterator[Path]:
    """Packages are left out: their `__init__` files hold nothing that a job runs."""
    for module in modules:
        package, *parts = module.split(".")
        if package == LIBRARY.name and (file := Path(f"{LIBRARY.joinpath(*parts)}.py")).is_file():
            yield file


@cache
def _dependencies(file: Path) -> tuple[list[str], list[Path]]:
    """Return what a module imports, and the data files that it finds with `with_name`."""
    if file.suffix != ".py":
        return [], []
    try:
        body = ast.parse(source := decode_source(file.read_bytes()), file).body
    except (SyntaxError, ValueError):  # a user's file, whose own jobs will say so
        return [], []
    imported = []
    for node in _statements(body):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            imported += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    named = map(file.with_name, re.findall(r'__file__\)\.with_name\("([^"]+)"\)', source))
    return imported, [item for path in named for item in (path, *path.rglob("*")) if item.is_file()]


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        yield node
        for part in ("body", "orelse", "handlers", "finalbody"):
            yield from _statements(getattr(node, part, []))
