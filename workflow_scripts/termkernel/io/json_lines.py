"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from termkernel.errors import TermKernelError
from termkernel.io.notes import Notes, listed
from termkernel.io.table import Row, Table, whole_characters

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_decode = json.JSONDecoder(strict=False).decode  # allows a bare tab inside a string
# The lines of a batch job at a language model: the key with the content, and the way to its text.
_BATCH_REQUESTS = {"body": ".body.messages[-1].content", "params": ".params.messages[-1].content"}
_BATCH_ANSWERS = {
    "response": ".response.body.choices[0].message.content",
    "result": ".result.message.content[0].text",
}
_BATCH_KEYS = {"custom_id", "id", "method", "url", "error", *_BATCH_REQUESTS, *_BATCH_ANSWERS}


def refuse_json_document(sample: Sequence[str], name: str, named_json: bool) -> None:
    """Refuse a file, of which `sample` has the first lines, that is one JSON value as a whole."""
    lines = [line.strip() for line in sample if line.strip()]
    if not lines:
        return
    is_array = lines[0].startswith("[")
    spans_lines = lines[0].startswith("{") and lines[0].endswith(("{", "[", ","))
    is_one_line = named_json and len(lines) == 1 and _holds_only_collections(lines[0])
    if re.match(r"\[\s*\{", "".join(lines[:2])):
        advice = "jq -c '.[]' converts an array of objects to that"
    elif is_array or spans_lines or is_one_line:
        advice = "Convert it to that or to CSV, with a text and its label in each row"
    else:
        return
    raise TermKernelError(
        f"{name} is one JSON document, not JSON Lines, which has an object on each line. {advice}."
    )


def _holds_only_collections(line: str) -> bool:
    """As {"train": [...], "test": [...]} does, and what pandas writes by default."""
    try:
        value = _decode(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and all(isinstance(v, list | dict) for v in value.values())


def refuse_batch(first_line: str, name: str) -> None:
    """Refuse the files of a language model's batch job, whose texts and labels lie deep inside."""
    try:
        record = _decode(first_line)
    except (ValueError, RecursionError):
        return  # reported with its line when the file is read
    if not isinstance(record, dict) or not {"custom_id"} <= record.keys() <= _BATCH_KEYS:
        return
    for key, way in _BATCH_REQUESTS.items():
        if isinstance(record.get(key), dict):
            raise TermKernelError(
                f"{name} is a batch of requests to a language model. Name the table that it was "
                f"made from, or take the texts out: jq -c '{{id: .custom_id, text: {way}}}'"
            )
    for key, way in _BATCH_ANSWERS.items():
        if key in record and not isinstance(record[key], str):  # null, if the request failed
            raise TermKernelError(
                f"{name} is a batch of answers from a language model, without the texts. Take the "
                "labels out, and join them to your table by the ID, since their order may differ: "
                f"jq -c '{{id: .custom_id, \"label\": {way}}}'"
            )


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
            record = _decode(line.lstrip("\ufeff"))
            fault = "not a JSON object"
        except (ValueError, RecursionError) as error:
            record = None
            fault = f"not valid JSON ({getattr(error, 'msg', 'too large or deep')})"
        if not isinstance(record, dict):
            raise TermKernelError(
                f"{notes.name}, line {number}: {fault}. JSON Lines has one whole object on each "
                "line."
            )
        if _ESCAPED_SURROGATE.search(line):
            text = json.dumps(record, ensure_ascii=False)
            if (whole := whole_characters(text)) != text:
                notes.count("rows with a broken character, which was replaced", number)
                record = _decode(whole)
        yield number, record
