"""Checking a definition's `params` against the table that its learner declares."""

import json
import math
from collections.abc import Collection, Mapping
from dataclasses import Field, asdict, fields
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from termkernel.errors import TermKernelError, suggest


def complete_params(
    table: Any, given: Mapping[str, Any], for_others: Collection[str] = ()
) -> dict[str, Any]:
    """Return every parameter of the dataclass `table`, with the `given` values in place."""
    known = {field.name: field for field in fields(table)}
    types = get_type_hints(table)
    checked = {}
    for name, value in given.items():
        if name in known:
            checked[name] = _checked(value, known[name], types[name])
        elif name not in for_others:
            raise TermKernelError(f"params.{name}: unknown parameter. {suggest(name, known)}")
    try:
        return asdict(table(**checked))
    except ValueError as error:  # the table's own check, of parameters that go together
        raise TermKernelError(f"params: {error}") from None


def _checked(value: Any, field: Field[Any], annotation: Any) -> Any:
    takes_list = isinstance(field.default, tuple)
    if takes_list and not isinstance(value, list | tuple):
        value = [value]
    wrong_kind = TermKernelError(
        f"params.{field.name}: {value!r} is not of the same kind as its default, "
        f"{json.dumps(field.default)}."
    )
    try:
        converted = TypeAdapter(annotation).validate_python(value)
    except ValidationError:
        raise wrong_kind from None
    if converted == () or isinstance(value, bool) != isinstance(field.default, bool):
        raise wrong_kind
    allowed = field.metadata["range"]
    for number in converted if takes_list else [converted]:
        is_infinite = isinstance(number, float) and not math.isfinite(number)
        if is_infinite or not allowed.holds(number):
            raise TermKernelError(f"params.{field.name}: {number} is not {allowed.description}.")
    return converted
