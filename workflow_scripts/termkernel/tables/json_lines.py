"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Iterable, Iterator

from termkernel.errors import TermKernelError
from termkernel.tables.notes import Notes, listed
from termkernel.tables.table import Row, Table, whole_characters

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_decode = json.JSONDecoder(strict=False).decode  # allows a bare tab inside a string


def json_table(survey: Iterable[str], lines: Iterable[str], notes: Notes) -> Table:
    """Read `lines`. The columns are the keys met in `survey`, a first pass over them."""
    keys = {key: None for _, record in _records(survey, Notes(notes.name)) for key in record}
    if not keys:
        raise TermKernelError(f"{notes.name} is empty.")

    def rows() -> Iterator[Row]:
        for number, record in _records(lines, notes):
            if new := record.keys() - keys:
                raise TermKernelError(
                    f"{notes.name}, line {number}: the first lines had no key {listed(new)}. "
                    "Give every line the same keys, or pass a file in place of a pipe."
                )
            yield Row(number, [record.get(key) for key in keys])

    return Table(notes.name, list(keys), rows(), notes)


def _records(lines: Iterable[str], notes: Notes) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record, fault = _decode(line.lstrip("\ufeff")), "not a JSON object"
        except (ValueError, RecursionError) as error:
            record, fault = None, f"not valid JSON ({getattr(error, 'msg', 'too large or deep')})"
        if not isinstance(record, dict):
            raise TermKernelError(
                f"{notes.name}, line {number}: {fault}. JSON Lines has one whole object on each "
                "line" + ("; jq -c '.[]' converts an array." if line.lstrip()[0] == "[" else ".")
            )
        if _ESCAPED_SURROGATE.search(line):
            text = json.dumps(record, ensure_ascii=False)
            if (whole := whole_characters(text)) != text:
                notes.count("rows with a broken character, which was replaced", number)
                record = _decode(whole)
        yield number, record
