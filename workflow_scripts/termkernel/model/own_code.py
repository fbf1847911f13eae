"""The user's functions that a model file names. They come only from files that the user names."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from termkernel.errors import TermKernelError, warn
from termkernel.options import option
from termkernel.own_function import OwnFunction, source_hash
from termkernel.plugins import existing_file

Code = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
KEYS = {"role", "file", "name", "sha256", "params"}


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
