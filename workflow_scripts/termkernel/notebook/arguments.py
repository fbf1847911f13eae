"""From what a notebook holds to settings."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import clone

from termkernel.errors import TermKernelError
from termkernel.settings.corpora import public_corpora
from termkernel.settings.schema import REUTERS_NAMES


def corpus_settings(corpora: Any, scratch: Path) -> dict[str, Any]:
    """A DataFrame becomes a file in `scratch`, so that it is read exactly as a file is."""

    def saved(source: Any, name: str, key: str) -> Any:
        if isinstance(source, list):
            return [saved(each, name, f"{key} {number}") for number, each in enumerate(source, 1)]
        if not isinstance(source, pd.DataFrame):
            return os.fspath(source) if isinstance(source, os.PathLike) else source
        if source.columns.has_duplicates:
            raise TermKernelError(f"corpora.{name}: two columns have the same name.")
        file = (
            scratch
            / str(list(named).index(name))
            / f"DataFrame{key.removeprefix('path').replace('test', ' of tests')}.jsonl"
        )
        file.parent.mkdir(exist_ok=True)
        # Missing labels turn whole numbers into floats, and 1.0 would be another name than 1.
        source.convert_dtypes().to_json(file, orient="records", lines=True, date_format="iso")
        return str(file)

    named = _named(corpora, "corpora", _corpus_name)
    return {
        name: {key: saved(value, name, key) for key, value in _as_settings(corpus).items()}
        for name, corpus in named.items()
    }


def method_settings(methods: Any) -> dict[str, Any]:
    named = _named(methods, "methods", _method_name)
    definitions = {
        name: _definition(m) for name, m in named.items() if not (isinstance(m, str) and m == name)
    }
    return {"methods": list(named), "definitions": definitions}


def _named(given: Any, what: str, name_of: Any) -> dict[str, Any]:
    if isinstance(given, Mapping):
        pairs = [(str(name), each) for name, each in given.items()]
    else:
        several = isinstance(given, list | tuple) and not _is_pair(given)
        pairs = [
            (name_of(each, place), each)
            for place, each in enumerate(given if several else [given], 1)
        ]
    if not pairs or len(dict(pairs)) < len(pairs):
        names = ", ".join(name for name, _ in pairs)
        problem = (
            f"{names} are not all different. Name them in a dict" if pairs else "none is given"
        )
        raise TermKernelError(f"{what}: {problem}.")
    return dict(pairs)


def _is_pair(corpus: Any) -> bool:
    return (
        isinstance(corpus, tuple)
        and len(corpus) == 2
        and all(isinstance(x, pd.DataFrame) for x in corpus)
    )


def _corpus_name(corpus: Any, place: int) -> str:
    return Path(corpus).stem if isinstance(corpus, str | os.PathLike) else f"corpus {place}"


def _method_name(method: Any, place: int) -> str:
    last = method.steps[-1][1] if hasattr(method, "steps") else method
    return (
        last
        if isinstance(last, str)
        else getattr(last, "__name__", type(last).__name__).strip("<>_")
    )


def _as_settings(corpus: Any) -> Mapping[str, Any]:
    if isinstance(corpus, Mapping):
        return corpus
    if isinstance(corpus, tuple) and len(corpus) == 2:
        return {"path": corpus[0], "test": corpus[1]}
    public = isinstance(corpus, str) and corpus in (*REUTERS_NAMES, *public_corpora())
    return {"name" if public else "path": corpus}


def _definition(method: Any) -> Mapping[str, Any]:
    if isinstance(method, Mapping):
        return method
    if isinstance(method, str):
        return {"estimator" if ":" in method else "base": method}
    is_built = hasattr(method, "fit") and not isinstance(method, type)
    return {"estimator": partial(clone, method, safe=False) if is_built else method}
