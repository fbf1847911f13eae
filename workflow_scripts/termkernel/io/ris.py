"""Lists of references in RIS format, as a table with a row for each reference.

The columns are `title`, `abstract`, `label`, and one for each other tag, whose cell has a line for
each value. What RIS has no tag for travels in notes (N1), which reference managers keep: a decision
as ASReview writes it, and any other column as "termkernel_COLUMN: value".
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from string import ascii_uppercase, digits

from termkernel.errors import TermKernelError
from termkernel.io.notes import Notes
from termkernel.io.references import ABSTRACT_NAMES, TITLE_NAMES, reference_columns, reference_table
from termkernel.io.table import Table, cell_text, folded, tidy

Fields = dict[str, list[str]]  # a reference: the values of each tag

TITLE = "title"
ABSTRACT = "abstract"
LABEL = "label"
_TAGS = [first + second for first in ascii_uppercase for second in ascii_uppercase + digits]
_USUAL_AND_OLDER_TAG = {TITLE: ("TI", "T1"), ABSTRACT: ("AB", "N2")}
_TYPE = "TY"
_NOTE = "N1"
_END = "ER"
_DECISIONS = ("relevant", "irrelevant")
# Zotero wraps each note in a paragraph, and some programs join all notes into one.
_DECISION_MARK = re.compile(r"(<p>)?\bASReview_(relevant|irrelevant|not_seen)\b(?(1)</p>)")
_COLUMN_NOTE = re.compile(r"(?:<p>)?termkernel_(.+?):(?: (.*?))?(?:</p>)?")
_TAGGED_LINE = re.compile(
    r"\ufeff?(?P<indent>\s*)(?P<tag>[A-Z][A-Z0-9])(?P<gap>\s{1,2})[-–](?:\s|$)(?P<value>.*)",
    re.DOTALL,
)
_PROSE_TAGS = {"TI", "T1", "AB", "N2"}
# Columns of other programs' exports that a reference manager should find under their own tags.
_TAG_OF_COLUMN = {
    **dict.fromkeys(["author", "authors"], "AU"),
    **dict.fromkeys(["year", "publication year", "published year"], "PY"),
    **dict.fromkeys(["journal", "source title", "publication title"], "T2"),
    **dict.fromkeys(["url", "link"], "UR"),
    "doi": "DO",
    "volume": "VL",
    "issue": "IS",
}
HOW_TO_LABEL = (
    "In RIS, a label is a reference's note: 'ASReview_relevant', 'ASReview_irrelevant', or "
    "'termkernel_label: CLASS'."
)
_LIST_TAGS = {"A1", "A2", "A3", "A4", "AU", "KW", "UR"}  # a line without a tag is the next item


def is_ris(sample: Sequence[str]) -> bool:
    """Some databases write a few lines about themselves above the first reference."""
    lines = [line.strip() for line in sample[:40] if line.strip()]
    return any(re.fullmatch(r"TY\s{1,2}[-–]\s\w+", line) for line in lines[:6])


def ris_table(lines: Iterable[str], notes: Notes) -> Table:
    import rispy

    parser = rispy.RisParser(
        mapping={tag: tag for tag in _TAGS},
        list_tags=[tag for tag in _TAGS if tag != _TYPE],
        delimiter_tags_mapping={},
    )
    references = parser.parse_lines(_regular_lines(lines, notes))
    records = [_as_cells(reference, n, notes) for n, reference in enumerate(references, 1)]
    notes.add("read as RIS, a row for each reference")
    return reference_table(records, notes)


def write_ris(target: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    import rispy

    class UnnumberedWriter(rispy.RisWriter):
        def set_header(self, count: int) -> str:
            return ""

    columns = _with_text_columns_renamed(columns)
    writer = UnnumberedWriter(
        mapping={tag: tag.lower() for tag in _TAGS} | {_TYPE: "type_of_reference"},
        list_tags=_TAGS,
        delimiter_tags_mapping={},
    )
    references = []
    for cells in rows:
        fields = _as_fields(zip(columns, cells, strict=True))
        kind = fields.pop(_TYPE, ["GEN"])[0]
        references.append({"type_of_reference": kind, **fields})
    with target.open("w", encoding="utf-8", newline="") as file:
        writer.format_lines(file, references)


def _with_text_columns_renamed(columns: Sequence[str]) -> list[str]:
    """Another program's export may call them "Article Title" or "Abstract Note"."""
    renamed = list(columns)
    names = list(map(folded, columns))
    for column, usual_names in ((TITLE, TITLE_NAMES), (ABSTRACT, ABSTRACT_NAMES)):
        for name in [name for name in usual_names if name in names][:1]:
            renamed[names.index(name)] = column
    if reference := reference_columns(columns):
        renamed[reference.title] = TITLE
        renamed[reference.abstract] = ABSTRACT
    if TITLE not in renamed and ABSTRACT not in renamed:
        raise TermKernelError(
            "RIS is for references, and these rows have no column 'title' or 'abstract'. Write CSV."
        )
    return renamed


def _regular_lines(lines: Iterable[str], notes: Notes) -> Iterator[str]:
    """One whole value to a line. rispy would silently drop a reference that lacks its end."""
    pending = ""  # the line that may yet be continued, if a reference is open
    references = 0
    start = None  # the open reference's first line
    for line in filter(None, map(str.rstrip, lines)):
        tagged = _TAGGED_LINE.fullmatch(line)
        if tagged and start and pending[:2] in _PROSE_TAGS and _is_wrapped_prose(tagged, start):
            tagged = None
        tag, value = tagged.group("tag", "value") if tagged else (None, line.lstrip())
        if tag == _TYPE and pending:
            raise _unfinished(notes.name, references)
        if tag == _TYPE:
            references += 1
            start = tagged
        elif not pending:  # between references
            if tag and tag != _END:
                raise TermKernelError(
                    f"{notes.name}: reference {references + 1} does not begin with a line 'TY  - '."
                )
            continue
        elif tag is None and pending[:2] not in _LIST_TAGS:
            pending += f" {value}"
            continue
        else:
            yield pending
        pending = f"{tag or pending[:2]}  - {value}"
        if tag == _END:
            yield pending
            pending = ""
    if pending:
        raise _unfinished(notes.name, references)


def _is_wrapped_prose(line: re.Match[str], start: re.Match[str]) -> bool:
    """As "MS - a disease" is, unless the file spaces its tags like that and it has such a tag."""
    from rispy import TAG_KEY_MAPPING

    is_standard = not line["indent"] and len(line["gap"]) == 2
    if is_standard or line["tag"] == _NOTE or not line["value"]:  # people type notes and ends
        return False
    is_spaced_alike = all(len(line[part]) == len(start[part]) for part in ("indent", "gap"))
    return not (is_spaced_alike and line["tag"] in TAG_KEY_MAPPING)


def _unfinished(name: str, number: int) -> TermKernelError:
    return TermKernelError(
        f"{name}: reference {number} does not end with a line 'ER  - '. Is the file cut short?"
    )


def _as_cells(reference: dict[str, str | list[str]], number: int, notes: Notes) -> dict[str, str]:
    fields: Fields = defaultdict(list)
    decisions = set()
    for tag, values in reference.items():
        for value in [values] if isinstance(values, str) else values:
            if tag == _NOTE and (named := _COLUMN_NOTE.fullmatch(value)):
                fields[named[1]].append(named[2] or "")
            elif tag == _NOTE and (marked := _decisions_in(value)):
                decisions |= marked
                fields[tag] += _without_decisions([value])
            elif value or tag not in _PROSE_TAGS:  # an empty TI must not hide T1
                fields[tag].append(value)
    if len(decisions) == 1:
        fields[LABEL] = list(decisions)
    elif decisions:
        notes.count("references noted as relevant and irrelevant, unlabelled", number, warn=True)
        fields[_NOTE] += [f"ASReview_{decision}" for decision in _DECISIONS]
    for column, (usual, older) in _USUAL_AND_OLDER_TAG.items():
        # An older tag keeps its own column, so that it is written back as it came.
        if older in fields:
            fields[column] = fields.get(usual) or fields[older]
        else:
            fields[column] = fields.pop(usual, [])
    return {column: "\n".join(values) for column, values in fields.items() if values}


def _as_fields(cells: Iterable[tuple[str, object]]) -> Fields:
    fields: Fields = defaultdict(list)
    texts = {}
    notes = []
    citation: Fields = {}
    is_decided = False
    for column, cell in cells:
        # Every line gets a tag of its own, so that no text can pass for one.
        values = [line.strip() for line in cell_text(cell).splitlines() if line.strip()]
        if not values:
            continue
        if column in _USUAL_AND_OLDER_TAG:
            texts[column] = values
        elif column in _TAGS and column != _END:
            fields[column] += values
        elif folded(column) == LABEL and folded(cell) in _DECISIONS:
            notes.append(f"ASReview_{folded(cell)}")
            is_decided = True
        else:
            notes += [f"termkernel_{tidy(column)}: {value}" for value in values]
            if tag := _TAG_OF_COLUMN.get(folded(column)):
                citation[tag] = _authors(values) if tag == "AU" else values
    first: Fields = {}
    for column, values in texts.items():
        usual, older = _USUAL_AND_OLDER_TAG[column]
        if values not in (fields.get(usual), fields.get(older)):
            first[usual] = values + fields.pop(usual, [])
    if is_decided:
        fields[_NOTE] = _without_decisions(fields[_NOTE])
    fields[_NOTE] += notes
    return first | citation | fields


def _authors(lines: list[str]) -> list[str]:
    return [name.strip() for line in lines for name in line.split(";") if name.strip()]


def _decisions_in(note: str) -> set[str]:
    return {mark[2] for mark in _DECISION_MARK.finditer(note) if mark[2] in _DECISIONS}


def _without_decisions(notes: Iterable[str]) -> list[str]:
    """What else they say."""
    rests = []
    for note in notes:
        rest, marks = _DECISION_MARK.subn("", note)
        rests.append(rest.strip(" ,;|") if marks else note)
    return list(filter(None, rests))
