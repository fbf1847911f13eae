"""The tagged exports of PubMed and Web of Science, as a table with a row for each reference.

Their tags mean other things than those of RIS. So the usual ones get plain names, and each other
tag is a column such as `pubmed_MH`, whose cell has a line for each value.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from termkernel.errors import TermKernelError
from termkernel.io.notes import Notes
from termkernel.io.references import reference_table
from termkernel.io.table import Table

_SHARED_COLUMNS = {"TI": "title", "AB": "abstract", "AU": "authors"}
_PUBMED_COLUMNS = _SHARED_COLUMNS | {"PMID": "pmid", "JT": "journal", "VI": "volume", "IP": "issue"}
_WOS_COLUMNS = _SHARED_COLUMNS | {
    "SO": "journal",
    "PY": "year",
    "VL": "volume",
    "IS": "issue",
    "DI": "doi",
}
_PUBMED_START = "PMID"
_PUBMED_LINE = re.compile(r"([A-Z]{2,4})\s*[-–](?:\s+|$)(.*)")
_PUBMED_DOI = re.compile(r"(\S+) \[doi\]")
_WOS_START = "PT"
_WOS_LINE = re.compile(r"([A-Z][A-Z0-9])(?:\s+|$)(.*)")
_WOS_LIST_TAGS = {"AF", "AU", "BA", "BE", "BF", "C1", "CA", "CR", "GP"}  # an item on each line
_END = "ER"


def is_pubmed(sample: Sequence[str]) -> bool:
    return bool(re.match(r"\s*PMID[-–]\s+\d", "".join(sample[:40])))


def is_web_of_science(sample: Sequence[str]) -> bool:
    return bool(re.match(r"\s*FN .*\s+VR \d", "".join(sample[:40])))


def pubmed_table(lines: Iterable[str], notes: Notes) -> Table:
    records = []
    for fields in _parsed(_pubmed_values(lines), _PUBMED_START):
        cells = _as_cells(fields, _PUBMED_COLUMNS, "pubmed")
        # A book has only BTI, and an abstract from the publisher or in another language is OAB.
        cells.setdefault("title", cells.get("pubmed_BTI", ""))
        cells.setdefault("abstract", cells.get("pubmed_OAB", ""))
        cells["year"] = cells.get("pubmed_DP", "")[:4]
        doi = _PUBMED_DOI.search(" ".join(fields.get("LID", []) + fields.get("AID", [])))
        cells["doi"] = doi[1] if doi else ""
        records.append(cells)
    notes.add("read in PubMed's format, a row for each reference")
    return reference_table(records, notes)


def web_of_science_table(lines: Iterable[str], notes: Notes) -> Table:
    references = _parsed(_web_of_science_values(lines, notes.name), _WOS_START)
    records = [_as_cells(fields, _WOS_COLUMNS, "wos") for fields in references]
    notes.add("read in Web of Science's format, a row for each reference")
    return reference_table(records, notes)


def _parsed(values: Iterable[list[str]], start: str) -> list[dict[str, Any]]:
    """Each of the `values` is a tag and its whole value: rispy cannot both wrap and repeat one."""
    import rispy

    class Parser(rispy.RisParser):
        START_TAG = start

        def parse_line(self, line: str) -> tuple[str, str]:
            tag, _, value = line.partition(" ")
            return tag, value

    pairs = list(values)
    tags = {tag for tag, _ in pairs}
    parser = Parser(
        mapping={tag: tag for tag in tags}, list_tags=[*tags - {start}], delimiter_tags_mapping={}
    )
    return parser.parse_lines(map(" ".join, pairs))


def _pubmed_values(lines: Iterable[str]) -> Iterator[list[str]]:
    """PubMed marks no reference's end, so one is put before the next start."""
    for tag, value in _unwrapped(lines, _PUBMED_LINE):
        if tag == _PUBMED_START:
            yield [_END, ""]
        yield [tag, value]
    yield [_END, ""]


def _web_of_science_values(lines: Iterable[str], name: str) -> Iterator[list[str]]:
    """rispy would silently drop a reference that lacks its start or its end."""
    is_open = False
    finished = 0
    for tag, value in _unwrapped(lines, _WOS_LINE, _WOS_LIST_TAGS):
        if not is_open and tag in ("FN", "VR", "EF"):  # these frame each export
            continue
        if is_open == (tag == _WOS_START):
            raise _incomplete(name, finished + 1)
        is_open = tag != _END
        finished += tag == _END
        yield [tag, value]
    if is_open:
        raise _incomplete(name, finished + 1)


def _unwrapped(
    lines: Iterable[str], pattern: re.Pattern[str], list_tags: Iterable[str] = ()
) -> list[list[str]]:
    """A line that does not begin with a tag continues the value, or the list, above it."""
    values: list[list[str]] = []
    for line in lines:
        line = line.lstrip("\ufeff").rstrip()  # exports that were joined each bring their mark
        if tagged := pattern.fullmatch(line if values else line.lstrip()):
            values.append(list(tagged.groups()))
        elif line and values[-1][0] in list_tags:
            values.append([values[-1][0], line.lstrip()])
        elif line:
            values[-1][1] += f" {line.lstrip()}"
    return values


def _incomplete(name: str, number: int) -> TermKernelError:
    return TermKernelError(
        f"{name}: reference {number} does not run from a line '{_WOS_START}' to a line '{_END}'. "
        "Is the file cut short?"
    )


def _as_cells(fields: Mapping[str, Any], columns: Mapping[str, str], source: str) -> dict[str, str]:
    cells = {}
    for tag, values in fields.items():
        name = columns.get(tag, f"{source}_{tag}")
        cells[name] = values if isinstance(values, str) else "\n".join(values)
    return cells
