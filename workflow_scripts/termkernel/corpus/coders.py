"""Reading files that several coders have labelled, with a file or a column for each."""

from collections.abc import Sequence

from termkernel.corpus.records import Layout, Record
from termkernel.corpus.votes import is_disputed, is_tie, one_coders_classes
from termkernel.errors import TermKernelError
from termkernel.options import option
from termkernel.tables.notes import Notes, listed
from termkernel.tables.table import folded


def as_votes_of_file(records: Sequence[Record]) -> list[Record]:
    """The file is one coder's, unless each has a column. A sheet from `check` is no coder's."""

    def with_vote(record: Record) -> Record:
        document, layout = record.document, record.layout
        if not document.labelled or layout.has_coder_columns or layout.sheet == "check":
            return record
        votes = ((layout.table.name, document.labels),)
        return record._replace(document=document._replace(votes=votes))

    return list(map(with_vote, records))


def check_coder_columns(layouts: Sequence[Layout], named: Sequence[str]) -> None:
    """A file may lack some of the coders, but a column that all lack is a slip."""
    found = {folded(name) for layout in layouts for name in layout.table.columns}
    if lacking := [name for name in named if folded(name) not in found]:
        raise TermKernelError(f"No file has the column {listed(lacking)} for {option('label')}.")


def review_votes(records: Sequence[Record], layouts: Sequence[Layout], notes: Notes) -> None:
    coders = list(dict.fromkeys(coder for record in records for coder, _ in record.document.votes))
    if len(coders) == 1:
        raise TermKernelError(
            f"{option('coders', True)} needs two coders or more, and only {listed(coders)} has "
            f"labels. Give a file for each coder, or name each one's column with {option('label')}."
        )
    if not coders:
        return
    notes.add(f"the coders are {listed(coders, 10)}, and a text gets the majority's label")
    if all(len(record.document.votes) < 2 for record in records):
        notes.warn("no row has labels from two coders, so their agreement cannot be told")
    for layout in layouts[1:]:  # the first may be the texts that the coders were given
        if not layout.label:
            layout.table.notes.warn("no label column was found, so this file is no coder's")
    if slip := one_coders_classes([record.document.votes for record in records]):
        notes.warn(slip)
    for record in records:
        document = record.document
        if not is_disputed(document.votes):
            continue
        if record.is_ruled:
            notes.count("disputes that a sheet from `check` has settled", record.place)
        elif is_tie(document):
            what = "ties between the coders, each decided by lot until you settle it with `check`"
            notes.count(what, record.place, warn=True)
        else:
            notes.count("disputes with a majority, which `check` lists", record.place)
