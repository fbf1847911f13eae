"""Reading a list of classes: a table with a column of names, or one name to a line."""

import csv
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from termkernel.data.class_list import ClassList, spoken
from termkernel.data.classes import class_key
from termkernel.data.columns import find_column, join_text
from termkernel.data.renaming import JOINER
from termkernel.errors import TermKernelError
from termkernel.io.notes import Notes, listed, the_named
from termkernel.io.opening import open_table
from termkernel.io.table import Reading, Row, Table, cell_text, folded, is_blank, tidy
from termkernel.options import ReadOptions, option

# The first group with a match decides.
_NAME_HEADINGS = [
    {"class", "classes", "class name"},
    {"label", "labels", "label name"},
    {"category", "categories", "category name", "topic", "topics", "topic name", "theme", "themes"}
    | {"intent", "intents", "tag", "tags", "queue", "department", "name"}
    | {"klasse", "kategorie", "thema", "classe", "catégorie", "clase", "categoría", "categoria"},
]
NAME_HEADINGS = set().union(*_NAME_HEADINGS)
_DESCRIBING_WORDS = {"description", "definition", "meaning", "explanation", "example", "keyword"}
_DESCRIBING_WORDS |= {"term", "synonym", "phrase", "beschreibung", "descripción", "définition"}
DESCRIBING_WORDS = _DESCRIBING_WORDS | {f"{word}s" for word in _DESCRIBING_WORDS}
WAS = "was"
_WAS_HEADINGS = {WAS, "formerly", "old name", "old names", "previous name", "earlier names"}
_BESIDE_NAMES = DESCRIBING_WORDS | _WAS_HEADINGS
# What a class is not about would draw just those texts, and remarks are meant for people.
_PASSED_OVER = re.compile(r"\b(not?|non|negative|counter\w*|exclu\w+|notes?|comments?|remarks?)\b")
FEWEST_WORDS_OF_PROSE = 3

_COMMENT = re.compile(r"#+(\s|$)|#[^\W\d]+ \w|sep=.?$")  # #billing is a name
_MOST_TITLE_ROWS = 3
_BULLET = re.compile(r"\s*([-*•]|\d+[.)])\s+")
_AFTER_THE_NAME = (": ", " - ", " – ", " — ", " = ", ";", ",", "|")


def class_list_of(options: ReadOptions, source: str = "corpus.classes") -> ClassList | None:
    return class_list_from(
        options.classes,
        source,
        name_column=options.class_column,
        description_columns=options.description_column,
    )


def class_list_from(
    given: Any,
    source: str = "corpus.classes",
    *,
    name_column: str | None = None,
    description_columns: Sequence[str] = (),
) -> ClassList | None:
    """From a file's path, a list of names, or a dict of names and their descriptions.

    In place of its descriptions, a name may have a dict with the keys `description` and `was`.
    The columns of a file without a header are named 1, 2, ...
    """
    if isinstance(given, str | os.PathLike):
        return _read(Path(given).expanduser(), name_column, description_columns)
    if name_column or description_columns:
        named = option("class_column" if name_column else "description_column")
        raise TermKernelError(f"{named} needs a file of classes: name it with {option('classes')}.")
    if given is None:
        return None
    if not isinstance(given, Iterable):
        raise TermKernelError(f"{source} must list the classes' names, and is {given!r}.")
    pairs = given.items() if isinstance(given, Mapping) else ((name, None) for name in given)
    classes = []
    descriptions = []
    was = {}
    for name, texts in pairs:
        if is_blank(name) or isinstance(name, list | tuple | dict):
            raise TermKernelError(f"{source} holds {name!r}, which is no class's name.")
        keys = texts if isinstance(texts, Mapping) else {"description": texts}
        if unknown := keys.keys() - {"description", WAS}:
            raise TermKernelError(
                f"{source} gives {name!r} the key {listed(unknown)}. Choose from description, was."
            )
        classes.append(name)
        descriptions.append(list(filter(None, map(tidy, _each_of(keys.get("description"))))))
        if earlier := _earlier_names(keys.get(WAS)):
            was[str(name)] = earlier
    return ClassList(source, classes, descriptions, was)


def _each_of(cell: Any) -> Iterable[Any]:
    return cell if isinstance(cell, list | tuple | set | np.ndarray) else [cell]


def _earlier_names(cell: Any) -> list[str]:
    lines = (line for each in _each_of(cell) for line in cell_text(each).splitlines())
    return list(filter(None, (tidy(name) for line in lines for name in line.split(JOINER))))


def table_of_classes(
    table: Table, name_column: str | None = None, description_columns: Sequence[str] = ()
) -> ClassList:
    """A cell may hold several phrases, each on a line of its own or with | between them."""
    rows = _without_comments(list(table.rows))
    name = find_column(table, name_column, "class_column") if name_column else _name_column(table)
    of_was = [index for index, each in enumerate(table.columns) if _words(each) in _WAS_HEADINGS]
    others = [index for index in _worded_columns(table, rows, name) if index not in of_was]
    if description_columns:
        named = (find_column(table, each, "description_column") for each in description_columns)
        describing = [index for index in dict.fromkeys(named) if index != name]
    else:
        describing = _describing_columns(table, rows, others, is_named=bool(name_column))
    # A name that recurs beside another column of words may be just the group of the real classes.
    may_recur = bool(describing or of_was) and (bool(name_column) or set(others) <= set(describing))

    classes = []
    descriptions: list[list[str]] = []
    by_key: dict[str, list[str]] = {}
    was: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        phrases = re.split(r"[|\n]", join_text(row.cells, describing))
        phrases = list(filter(None, map(tidy, phrases)))
        own_name = tidy(row.cells[name])
        earlier = by_key.get(class_key(own_name))
        was[class_key(own_name)] += [x for i in of_was for x in _earlier_names(row.cells[i])]
        if not own_name:
            if phrases or was[""]:
                what = "a description" if phrases else "an earlier name"
                raise TermKernelError(f"{table.place(row)} has {what}, but no class.")
        elif earlier is not None and may_recur:
            earlier.extend(phrase for phrase in phrases if phrase not in earlier)
        elif earlier is not None and others and not name_column:
            raise TermKernelError(
                f"{table.place(row)} repeats the name {listed([own_name])}, so the classes may be "
                f"in another column than {listed([table.columns[name]])}. {_choose(table)}"
            )
        else:
            classes.append(own_name)
            descriptions.append(phrases)
            by_key[class_key(own_name)] = phrases
    by_name = {each: was[class_key(each)] for each in classes if was[class_key(each)]}
    return ClassList(table.name, classes, descriptions, by_name)


def _name_column(table: Table) -> int:
    for headings in _NAME_HEADINGS:
        found = [index for index, each in enumerate(table.columns) if _words(each) in headings]
        if len(found) == 1:
            return found[0]
        if found:
            rivals = listed(table.columns[index] for index in found)
            raise TermKernelError(
                f"{table.name}: any of {rivals} could hold the classes. {_choose(table)}"
            )
    found = [index for index, each in enumerate(table.columns) if not _describes(each)]
    found = [index for index in found if _words(table.columns[index]) not in _WAS_HEADINGS]
    if len(found) == 1 and len(table.columns) > 1:  # as in code,description
        return found[0]
    raise TermKernelError(f"{table.name}: no column clearly holds the classes. {_choose(table)}")


def _choose(table: Table) -> str:
    return f"Choose with {option('class_column')}. The columns are {listed(table.columns)}."


def _worded_columns(table: Table, rows: Sequence[Row], name: int) -> list[int]:
    """Those that say more than numbers and the classes' names do, unlike an id or a parent."""
    names = {folded(row.cells[name]) for row in rows}

    def says_more(cell: object) -> bool:
        return folded(cell) not in names and any(map(str.isalpha, cell_text(cell)))

    return [
        index
        for index, heading in enumerate(table.columns)
        if not _PASSED_OVER.search(_words(heading))
        and any(says_more(row.cells[index]) for row in rows)
    ]


def _describing_columns(
    table: Table, rows: Sequence[Row], others: Sequence[int], is_named: bool
) -> list[int]:
    """No column that may describe the classes is dropped without a word."""
    describing = [index for index in others if table.headless or _describes(table.columns[index])]
    unknown = [index for index in others if index not in describing]
    if describing or is_named:
        unknown = [index for index in unknown if _is_prose(row.cells[index] for row in rows)]
    if unknown:
        columns = the_named("column", [table.columns[index] for index in unknown], 5)
        raise TermKernelError(
            f"{table.name} has {columns} beside the classes. Name each column that describes them "
            f"with {option('description_column')}. If none does, give it the classes' own column."
        )
    return describing


def _describes(heading: object) -> bool:
    """Such as "Theme description" and "example 2"."""
    words = re.sub(r"\d", " ", _words(heading)).split()
    return len(words) <= 2 and not DESCRIBING_WORDS.isdisjoint(words)


def _words(heading: object) -> str:
    return spoken(tidy(heading)).casefold()


def _is_prose(cells: Iterable[object]) -> bool:
    lengths = [len(re.findall(r"[^\s|]+", tidy(cell))) for cell in cells if not is_blank(cell)]
    return bool(lengths) and fmean(lengths) >= FEWEST_WORDS_OF_PROSE


def _read(path: Path, name_column: str | None, description_columns: Sequence[str]) -> ClassList:
    if path.is_dir():
        raise TermKernelError(f"{path} is a folder, and no list of classes.")
    asked = [each for each in (name_column, *description_columns) if each]
    named = [each for each in asked if not each.isdigit()]
    reading = Reading(named=named, expected=["class"], usual=(NAME_HEADINGS, _BESIDE_NAMES))
    with open_table(path, reading) as table:
        is_grid = not table.plain and len(table.columns) > 1
        # To give a column's number is to say that there is no header.
        is_headed = _has_usual_column(table.columns) if asked else _is_header(table.columns)
        if is_grid and (named or is_headed):
            return table_of_classes(table, name_column, description_columns)
        rows = list(table.rows) if table.plain else None
    if rows is None or asked != named:  # its first class may have been taken for a header
        with open_table(path, Reading(no_header=True, named=asked)) as table:
            rows = list(table.rows)
    rows = _without_comments(rows)
    if rows and len(rows[0].cells) == 1:
        rows = _split_lines(rows)
    if not rows:
        return ClassList(table.name, [], [])

    width = max(len(row.cells) for row in rows)
    rows = [Row(row.number, [*row.cells, *[""] * width][:width]) for row in rows]
    if named or (not asked and _is_header(rows[0].cells)):
        columns = list(map(tidy, rows[0].cells))
        headed = Table(table.name, columns, iter(rows[1:]), Notes(table.name))
        return table_of_classes(headed, name_column, description_columns)
    if not asked and not _begins_with_a_class(rows):
        raise TermKernelError(
            f"{table.name} begins with {listed(rows[0].cells, 5)}, and no column clearly holds the "
            f"classes. If that row is a header, name their column with {option('class_column')}. "
            f"If it is a class, give the column's number, as in {option('class_column', '1')}. "
            "If it is a title, remove it."
        )
    numbers = [str(index + 1) for index in range(width)]
    headless = Table(table.name, numbers, iter(rows), Notes(table.name), headless=rows)
    return table_of_classes(headless, name_column or "1", description_columns)


def _is_header(cells: Sequence[object]) -> bool:
    if len(cells) == 1:
        return _words(cells[0]) in NAME_HEADINGS - {"name"}  # which alone may well be a class
    is_known = _has_usual_column(cells) or any(_words(cell) in NAME_HEADINGS for cell in cells)
    return is_known and (tidy(cells[0]) == "#" or not _is_comment(cells))


def _has_usual_column(headings: Sequence[object]) -> bool:
    return any(_words(heading) in _BESIDE_NAMES for heading in headings)


def _begins_with_a_class(rows: Sequence[Row]) -> bool:
    """Whether that is sure, as it is of a code or a sentence, which no header has."""
    name, *others = map(tidy, rows[0].cells)
    if not any(others):  # above described classes only, it may be a title
        return not (others and all(not is_blank(row.cells[1]) for row in rows[2:] or rows[1:]))
    if len(others) > 1 or not any(map(str.isalpha, name)):  # beside a number, which is the name?
        return False
    is_set_apart = not name.islower() and all(tidy(row.cells[0]).islower() for row in rows[1:])
    may_be_a_heading = {"what", "description", "definition"} & set(_words(others[0]).split())
    is_described = _is_prose(others) and not (is_set_apart or may_be_a_heading)
    return is_described or any(map(str.isdigit, name))


def _is_comment(cells: Sequence[object]) -> bool:
    return bool(_COMMENT.match(cell_text(cells[0]).strip()))


def _without_comments(rows: Sequence[Row]) -> list[Row]:
    """A list that was copied from a chat may also still have its code fences."""
    rows = [row for row in rows if not all(map(is_blank, row.cells))]
    rows = [row for row in rows if not tidy(row.cells[0]).startswith("```")]
    return [row for row in rows if not _is_comment(row.cells)] or rows


def _split_lines(rows: Sequence[Row]) -> list[Row]:
    """A line may have a bullet before its name, and a description after it."""
    rows = _without_title(rows)
    lines = [cell_text(row.cells[0]).strip() for row in rows]
    if all(map(_BULLET.match, lines[_is_header(lines[:1]) :])):
        lines = [line[found.end() :] if (found := _BULLET.match(line)) else line for line in lines]
    numbers = [row.number for row in rows]
    if delimiter := _delimiter(lines):
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, strict=True)
        with suppress(csv.Error):  # then the quotes are part of the text
            return [Row(numbers[reader.line_num - 1], cells) for cells in reader]
        return list(map(Row, numbers, (line.split(delimiter) for line in lines)))
    for mark in _AFTER_THE_NAME:
        pairs = [line.split(mark, 1) for line in lines]
        # "Hardware - Printer" and "Hardware - Screen" are whole names.
        have_own_names = len({pair[0] for pair in pairs if pair[1:]}) == len(lines) > 1
        if have_own_names and _is_prose(pair[1] for pair in pairs):
            return list(map(Row, numbers, pairs))
    return list(map(Row, numbers, ([line] for line in lines)))


def _without_title(rows: Sequence[Row]) -> Sequence[Row]:
    """A title ends with a colon, or an empty line sets it apart from the heading."""
    for position, (above, row) in enumerate(pairwise(rows[: _MOST_TITLE_ROWS + 1]), 1):
        if row.number > above.number + 1:
            if _is_header(row.cells):
                return rows[position:]
            break
    is_title = [tidy(row.cells[0]).endswith(":") for row in (rows[0], rows[-1])] == [True, False]
    return rows[1:] if is_title else rows


def _delimiter(lines: Sequence[str]) -> str | None:
    """A name may hold a comma, so only a header shows that it is one."""
    if any("\t" in line for line in lines):
        return "\t"
    return next((each for each in ",;" if _has_usual_column(lines[0].split(each)[1:])), None)
