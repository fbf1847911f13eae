"""From what `dataclasses.asdict` and JSON have made of a dataclass, back to it."""

from dataclasses import is_dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Table = TypeVar("Table")


def restore(table: type[Table], plain: dict[str, Any]) -> Table:
    """Its annotations tell which dicts were dataclasses, and which lists tuples."""
    hints = get_type_hints(table)
    return table(**{name: _typed(value, hints[name]) for name, value in plain.items()})


def _typed(value: Any, hint: Any) -> Any:
    for each in get_args(hint) if isinstance(hint, UnionType) else [hint]:
        if isinstance(value, dict) and isinstance(each, type) and is_dataclass(each):
            return restore(each, value)
        if isinstance(value, list) and get_origin(each) is tuple:
            return tuple(_typed(item, get_args(each)[0]) for item in value)
    return value
