"""Bringing labels to rows: a later file fills or corrects the same row of an earlier one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from termkernel.data.classes import class_key
from termkernel.data.coders import majority
from termkernel.data.columns import find_column, text_reader
from termkernel.data.dataset import Part
from termkernel.data.label_checks import ID_NAME
from termkernel.data.records import MACHINE, Key, Layout, Record
from termkernel.data.renaming import is_outdated
from termkernel.data.same_row import Match, find_same_rows
from termkernel.data.sheets import (
    BATCH,
    OUR_COLUMNS,
    PICKED,
    REVIEWED,
    UNKNOWN_PICK,
    as_one_cell,
)
from termkernel.errors import TermKernelError
from termkernel.io.notes import listed, the_named
from termkernel.io.table import is_blank, tidy
from termkernel.options import option


def with_rulings(sheet: Sequence[Record]) -> list[Record]:
    return [
        record._replace(is_ruled=record.layout.sheet == "check" and _brings_label(record))
        for record in sheet
    ]


def merge(
    earlier: list[Record],
    later: Sequence[Record],
    id_column: str | None = None,
    group_column: str | None = None,
) -> None:
    """Add the records of one file to `earlier`. One that is no earlier row becomes a new row."""
    if later and later[0].layout.table.notes.skipped_rows:
        _review_skipped_rows(earlier, later[0].layout)
    names = {record.document.id for record in earlier}
    matches = find_same_rows(earlier, later, id_column, group_column)
    for_twins = []
    for record, match in zip(later, matches, strict=True):
        if match.position is not None:
            earlier[match.position] = _merged(earlier[match.position], record)
            continue
        if match.lookalike is not None and match.differs_in is None and _is_only_answer(record):
            for_twins.append(record)
            continue
        if match.lookalike is not None and record.document.labelled:
            _note_lookalike(record, earlier[match.lookalike], match)
        name = record.document.id
        if not id_column:
            name = f"{record.layout.table.name}:{name}"
        elif name in names:
            name = f"{record.layout.table.name}:{record.row.number}"
        names.add(name)
        earlier.append(record._replace(document=record.document._replace(id=name)))
    _answer_twins(earlier, for_twins)


def merge_answers(
    earlier: list[Record], answers: Sequence[Record], layout: Layout, id_column: str | None
) -> None:
    """Bring a machine's answers to the rows that have their IDs."""
    key = _shared_id(earlier, layout, id_column)
    by_id = {_id(record, key): position for position, record in enumerate(earlier)}
    for record in answers:
        if (name := _id(record, key)) and name in by_id:
            earlier[by_id[name]] = _with_machine_label(earlier[by_id[name]], record)
        elif record.document.machine_labels is not None:
            what = "answers whose ID no row with a text has, skipped"
            layout.table.notes.count(what, record.row.number, warn=True)


def _shared_id(earlier: Sequence[Record], layout: Layout, id_column: str | None) -> Key:
    """The named column, or the first whose values tell the earlier rows apart."""
    if id_column:
        return layout.keys[find_column(layout.table, id_column, "id_column")]
    others = [key for key in layout.keys if key.name]
    for key in (key for key in others if ID_NAME.fullmatch(key.name) or len(others) == 1):
        names = [name for record in earlier if (name := _id(record, key))]
        if names and len(set(names)) == len(names):
            return key
    raise TermKernelError(
        f"{layout.table.name} has a machine's labels, but neither the texts nor a column of IDs "
        f"that another file has too. Add one of them, or name it with {option('id_column')}."
    )


def _id(record: Record, key: Key) -> str:
    """A table with blanks may have turned 17 into 17.0."""
    return tidy(record.cells.get(key)).removesuffix(".0")


def _is_only_answer(record: Record) -> bool:
    layout = record.layout
    return layout.machine is not None and not layout.label and not layout.sheet


def _answer_twins(earlier: list[Record], answers: Sequence[Record]) -> None:
    """A machine has read only the text, so its answer holds for each row that has it."""
    twins = defaultdict(list)
    for position, record in enumerate(earlier if answers else ()):
        twins[tidy(record.document.text)].append(position)
    for record in answers:
        for position in twins[tidy(record.document.text)]:
            if earlier[position].document.machine_labels is None:
                earlier[position] = _with_machine_label(earlier[position], record)


def review_sheet(
    earlier: Sequence[Record],
    sheet: Sequence[Record],
    later: Iterable[Record],
    has_class_list: bool,
) -> None:
    """A new class that the `later` sheets give too is no slip, and need not be doubted forever."""
    notes = sheet[0].layout.table.notes
    if not any(map(_brings_label, sheet)):
        layout = sheet[0].layout
        # It may be right to change nothing that `check` has listed.
        (notes.warn if layout.sheet == "suggest" else notes.add)(
            f"this sheet has no new label in {listed(layout.names(layout.label))}. If you filled "
            "it in, save it and run again"
        )
    known = _classes(earlier)
    answers = {x for record in earlier for x in record.document.machine_labels or ()}
    given = known.keys() | set(map(class_key, answers))
    new = [name for key, name in _classes(sheet).items() if key not in given]
    if new and (confirmed := _classes(list(filter(_brings_label, later)))):
        new = [name for name in new if class_key(name) not in confirmed]
    if new and not has_class_list:
        others = f", beside {listed(sorted(known.values()), 10)}" if known else ""
        brought = the_named("new class", sorted(new), 100)
        notes.warn(f"this sheet brings {brought}{others}. If that is a slip, correct it there")


def _review_skipped_rows(earlier: Sequence[Record], layout: Layout) -> None:
    """`skip_rows` holds for every file, but one of labels may lack the survey's questions."""
    text_of = text_reader(layout.table, layout.text)
    texts = {record.document.text for record in earlier}
    for number, cells in layout.table.notes.skipped_rows.items():
        if text_of(cells) in texts:
            layout.table.notes.warn(
                f"row {number} is skipped by {option('skip_rows')}, but has an earlier row's "
                "text. To read it, give this file the same rows under its header as the others"
            )


def _classes(records: Sequence[Record]) -> dict[str, str]:
    labels = dict.fromkeys(label for record in records for label in record.document.labels)
    return {class_key(label): label for label in labels}


def _note_lookalike(record: Record, lookalike: Record, match: Match) -> None:
    if match.differs_in is None:
        what = "labels that fit no single earlier row with their text, kept as rows of their own"
    elif match.differs_in == "text":
        what = "labels whose row now has another text, kept with their own text"
    else:
        what = (
            f"labels whose text is an earlier row's, but not their {listed([match.differs_in])}, "
            "kept as rows of their own"
        )
    # Two exports may well share a text, but each row of a sheet was once an earlier row.
    is_odd = bool(record.layout.sheet) or match.differs_in is None
    place = f"row {record.row.number} against {lookalike.place}"
    record.layout.table.notes.count(what, place, warn=is_odd)


def _merged(old: Record, new: Record) -> Record:
    merged = _with_machine_label(_with_picking(_with_fields(old, new), new), new)
    # `check` lists a row with its batch, and so shows that it came after that batch's sheet.
    is_earlier = old.is_ruled and not new.is_ruled and 0 < new.document.batch <= old.document.batch
    if not _brings_label(new) or (is_earlier and not new.document.votes):
        return merged
    if new.document.votes:
        return _with_votes(merged, new)
    notes, number = new.layout.table.notes, new.row.number
    if not old.document.labelled or is_outdated(old.document.labels):
        notes.count("labels that fill an earlier file's row", number)
    elif as_one_cell(old.document.labels) != as_one_cell(new.document.labels):
        if _are_of_one_batch(old, new):  # nothing but their order says which is right
            what = "labels that overrule another sheet of the same batch"
            notes.count(what, number, warn=True)
        else:
            notes.count("labels that correct an earlier file's row", number)
        if not new.layout.sheet:
            notes.add(f"if the files are different coders' work, set {option('coders', True)}")
    return _with_label(merged, new)


def _are_of_one_batch(old: Record, new: Record) -> bool:
    are_suggested = old.labellings[-1].layout.sheet == new.layout.sheet == "suggest"
    return are_suggested and 0 < new.document.batch == old.document.batch


def _brings_label(record: Record) -> bool:
    """A row that was left as `check` listed it must not undo a correction made elsewhere."""
    return record.document.labelled and as_one_cell(record.document.labels) != record.label_was


def _with_fields(old: Record, new: Record) -> Record:
    """The row keeps the fields that it has, and gains those that it lacks."""
    cells = old.cells
    gained = {
        key: cell
        for key, cell in new.cells.items()
        if not key.role and key.name not in OUR_COLUMNS and is_blank(cells.get(key))
    }
    document = old.document._replace(group=old.document.group or new.document.group)
    return old._replace(document=document, changes={**old.changes, **gained})


def _with_machine_label(old: Record, new: Record) -> Record:
    before, answer = old.document.machine_labels, new.document.machine_labels
    if answer is None or (before is not None and new.layout.sheet):  # that has only a copy
        return old
    if before is not None and as_one_cell(before) != as_one_cell(answer):
        what = (
            "a machine's labels that replace earlier ones. If they are people's, give their column "
            "another name"
        )
        new.layout.table.notes.count(what, new.row.number, warn=True)
    document = old.document._replace(machine_labels=answer)
    return old._replace(document=document, changes={**old.changes, MACHINE: new.cells[MACHINE]})


def _with_picking(old: Record, new: Record) -> Record:
    """A row that was ever drawn at random belongs to that sample, also while it is blank."""
    picked, batch = new.document.picked, new.document.batch
    if not picked or old.document.picked == "random":
        return old
    if picked == UNKNOWN_PICK and old.document.picked:
        return old
    if old.document.labelled and picked == REVIEWED:  # `predict` has only copied its label
        return old
    if old.document.labelled and old.document.picked and not new.document.labelled:
        return old  # it awaits its audit
    changes = {**old.changes, Key(PICKED): picked, Key(BATCH): batch}
    return old._replace(document=old.document._replace(picked=picked, batch=batch), changes=changes)


def _with_votes(old: Record, new: Record) -> Record:
    """A coder's later label replaces only their own earlier one, or all from before a split."""
    is_asked_again = is_outdated(old.document.labels) and bool(new.document.told_apart)
    kept = {} if is_asked_again else dict(old.document.votes)
    votes = tuple((kept | dict(new.document.votes)).items())
    document = old.document._replace(votes=votes, part=_part(old, new))
    is_ruled = old.is_ruled and not is_asked_again
    if not is_ruled:
        labels = majority(votes, document.text).labels
        document = document._replace(labels=labels, told_apart=new.document.told_apart)
    return old._replace(document=document, is_ruled=is_ruled)


def _with_label(old: Record, new: Record) -> Record:
    before_check = new.document.before_check
    if before_check is not None and old.document.before_check is not None:
        before_check = old.document.before_check  # from before the first round
    if is_outdated(old.document.labels) and before_check is None:
        before_check = old.document.before_check  # it is asked again because of that correction
    document = old.document._replace(
        labels=new.document.labels,
        part=_part(old, new),
        before_check=before_check,
        told_apart=new.document.told_apart,
    )
    cleared = {key: None for key in old.cells if key.role == "label"}
    given = {key: cell for key, cell in new.cells.items() if key.role == "label"}
    return old._replace(
        document=document,
        changes={**old.changes, **cleared, **given},
        is_ruled=new.is_ruled,
        history=(*old.labellings, *new.labellings),
    )


def _part(old: Record, new: Record) -> Part:
    return "test" if old.document.part in ("test", "unused") else new.document.part
