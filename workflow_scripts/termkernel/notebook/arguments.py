"""From what a notebook holds to settings."""

import json
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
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
        title = key.replace("path", "DataFrame").replace("test", "test DataFrame")
        file = scratch / str(list(named).index(name)) / f"{title}.jsonl"
        file.parent.mkdir(exist_ok=True)
        # Missing labels turn whole numbers into floats, and 1.0 would be another name than 1.
        cells = source.rename(columns=str).convert_dtypes().astype(object)
        rows = cells.where(cells.notna(), None).to_dict("records")
        file.write_text("".join(json.dumps(row, default=_plain) + "\n" for row in rows))
        return str(file)

    alone = isinstance(corpora, Mapping) and corpora.keys() & {"path", "name"}
    named = _named([corpora] if alone else corpora, "corpora", _corpus_name)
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
        several = isinstance(given, list | tuple) and not (what == "corpora" and _is_pair(given))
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


def _plain(cell: Any) -> Any:
    if isinstance(cell, np.ndarray | np.number | np.bool_):
        return cell.tolist()
    return list(cell) if isinstance(cell, set | frozenset) else str(cell)


def _is_public(corpus: Any) -> bool:
    return isinstance(corpus, str) and corpus in (*REUTERS_NAMES, *public_corpora())


def _is_pair(corpus: Any) -> bool:
    """Of the training and the test documents."""
    two = isinstance(corpus, tuple) and len(corpus) == 2
    return two and not any(isinstance(each, Mapping | tuple) or _is_public(each) for each in corpus)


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
    if _is_pair(corpus):
        return {"path": corpus[0], "test": corpus[1]}
    return {"name" if _is_public(corpus) else "path": corpus}


def _definition(method: Any) -> Mapping[str, Any]:
    if isinstance(method, Mapping):
        own = method.get("estimator")
        return method if own is None or isinstance(own, str) else {**method, **_definition(own)}
    if isinstance(method, str):
        return {"estimator" if ":" in method else "base": method}
    is_built = hasattr(method, "fit") and not isinstance(method, type)
    return {"estimator": partial(clone, method, safe=False) if is_built else method}
