"""Checking a definition against what learners and views declare in their dataclasses."""

from collections.abc import Iterable, Mapping
from dataclasses import Field, fields
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic import AfterValidator, BeforeValidator, create_model

from termkernel.config.kinds import Flag, Section, expecting, one_of

Declared = dict[str, tuple[Any, Any]]  # by name: an annotation that checks it, and its default
NOUNS: dict[Any, str] = {
    int: "a whole number",
    int | None: "a whole number",
    float: "a number",
    tuple[float, ...]: "a list of numbers",
    tuple[float, float]: "two numbers",
    float | dict[str, float] | None: "a number, or one for each of some categories,",
}


def declared(table: type, place: Literal["keys", "params"] = "keys") -> Declared:
    """The dataclass's fields that were made by `key`, or by `parameter`."""
    hints = get_type_hints(table)
    return {
        field.name: (_checking(field, hints[field.name]), field.default)
        for field in fields(table)
        if field.metadata.get("in") == place
    }


def declared_by_any(tables: Iterable[type]) -> Declared:
    """Those that have a key of the same name must inherit it from one class."""
    return {name: each for table in tables for name, each in declared(table).items()}


def section(keys: Mapping[str, Any]) -> Any:
    return create_model("Keys", __base__=Section, **keys)


def _checking(field: Field[Any], hint: Any) -> Any:
    if hint is bool:
        return Flag
    if get_origin(hint) is Literal:
        return Annotated[str, one_of(*get_args(hint))]
    allowed = field.metadata["range"]

    def as_written(value: Any) -> Any:
        if any(isinstance(each, bool) for each in _numbers(value)):
            raise ValueError
        return _numbers(value) if get_origin(hint) is tuple else value

    def in_range(value: Any) -> Any:
        numbers = _numbers(value)
        if value != field.default and not (numbers and all(map(allowed.holds, numbers))):
            raise ValueError
        return value

    return Annotated[
        hint | None if field.default is None else hint,
        BeforeValidator(as_written),
        AfterValidator(in_range),
        expecting(f"{NOUNS.get(hint, 'a value')} {allowed.description}"),
    ]


def _numbers(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else [value]
