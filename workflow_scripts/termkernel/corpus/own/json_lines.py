"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Iterable, Iterator

from termkernel.corpus.own.cells import Row, Table
from termkernel.corpus.own.notes import Notes, listed
from termkernel.errors import TermKernelError

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def json_table(survey: Iterable[str], lines: Iterable[str], name: str, notes: Notes) -> Table:
    """Read `lines`. The columns are the keys met in `survey`, a first pass over them."""
    keys: dict[str, object] = {}
    for _, record in _records(survey, name, Notes(name)):
        keys.update(record)
    if not keys:
        raise TermKernelError(f"{name} is empty.")

    def rows() -> Iterator[Row]:
        for number, record in _records(lines, name, notes):
            if not record.keys() <= keys.keys():
                raise TermKernelError(
                    f"{name}, line {number}: the first lines had no key "
                    f"{listed(key for key in record if key not in keys)}. "
                    "Give every line the same keys, or pass a file in place of a pipe."
                )
            yield Row(number, [record.get(key) for key in keys])

    return Table(name, list(keys), rows(), notes)


def _records(
    lines: Iterable[str], name: str, notes: Notes
) -> Iterator[tuple[int, dict[str, object]]]:
    decode = json.JSONDecoder(strict=False).decode  # allows a bare tab inside a string
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = decode(line.lstrip("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise _not_a_record(name, number, line, f"not valid JSON ({_cause(error)})") from None
        if not isinstance(record, dict):
            raise _not_a_record(name, number, line, "not a JSON object")
        if _ESCAPED_SURROGATE.search(line):  # half an emoji, left where a text was cut short
            whole, halves = _LONE_SURROGATE.subn("\ufffd", json.dumps(record, ensure_ascii=False))
            if halves:
                notes.count("rows with a broken character, which was replaced", number)
                record = decode(whole)
        yield number, record


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    return "too large or too deeply nested"


def _not_a_record(name: str, number: int, line: str, cause: str) -> TermKernelError:
    advice = "JSON Lines has one whole object on each line"
    if line.lstrip().startswith("["):
        advice += "; jq -c '.[]' converts an array"
    return TermKernelError(f"{name}, line {number}: {cause}. {advice}.")
