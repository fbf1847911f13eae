"""What `suggest` and `check` share: the user's rows in, and a sheet of some of them out."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from termkernel.cli.new_data import files_in
from termkernel.corpus.bookkeeping import BATCH, PICKED, SOURCE
from termkernel.corpus.choices import Choices
from termkernel.corpus.documents import Corpus
from termkernel.corpus.files import Files
from termkernel.corpus.labels import are_tick_columns
from termkernel.corpus.read import read_any
from termkernel.corpus.records import LABEL, Key, columns_of
from termkernel.errors import TermKernelError
from termkernel.settings.definitions import define_method
from termkernel.settings.load import gather_settings
from termkernel.settings.method import Method
from termkernel.settings.schema import Settings
from termkernel.storage.edits import is_untouched, kept_warnings
from termkernel.storage.replacing import check_replaceable, check_writable
from termkernel.storage.spreadsheet import Dialect
from termkernel.tables.notes import Notes
from termkernel.tables.table import Row, Table
from termkernel.tables.writing import check_suffix, write_table


class Data(NamedTuple):
    settings: Settings
    method: Method
    corpus: Corpus
    files: Files

    @classmethod
    def read(
        cls, target: Path, name: str, configfile: Path | None, flags: Any, labelled: bool
    ) -> Self:
        settings = gather_settings([configfile] if configfile else [], flags)
        if not settings.corpus.path:
            raise TermKernelError("Name the data: the file with your texts, and any sheets.")
        inputs, kind = files_in(settings.corpus.data_paths(), target), "an untouched sheet"
        check_suffix(target)
        check_replaceable(target, inputs, kind, is_untouched, "Give -o another name")
        check_writable(target)
        method, given = define_method(name, settings), settings.corpus.own_files()
        path, _ = given.pop("path"), given.pop("test")
        corpus, files = read_any(path, None, Choices(**given), labelled)
        count = sum(document.labelled for document in corpus.documents)
        print(
            f"Read {files.name}: {count:,} rows with a label, and "
            f"{len(corpus.documents) - count:,} without.",
            *corpus.description.notes,
            *(f"Warning: {warning}" for warning in corpus.description.warnings),
            sep="\n",
            flush=True,
        )
        return cls(settings, method, corpus, files)

    def _columns(self, added: Collection[str]) -> dict[Key, str]:
        """The user's, with a label column if there was none."""
        columns = columns_of(self.files.layouts, [n for n in (PICKED, BATCH) if n not in added])
        if LABEL not in columns:
            names = self.settings.corpus.label or ["label"]
            columns |= {LABEL._replace(position=n): name for n, name in enumerate(names)}
        return columns

    def write(
        self, target: Path, added: Mapping[str, type], rows: Mapping[int, Sequence[object]],
        blank: bool,
    ) -> None:  # fmt: skip
        """`rows` has the added cells, but for the last, of some documents by their places."""
        columns, records = self._columns(added), self.files.records
        labels = [key for key in columns if key.role == "label"]
        classes = sorted({name for document in self.corpus.documents for name in document.labels})
        origin = self.files.layouts[0].table.origin
        dialect = origin._replace(quote='"') if isinstance(origin, Dialect) else None
        if dialect and not dialect.encoding.startswith("utf"):  # Excel knows UTF-8 only by its mark
            dialect = dialect._replace(encoding="utf-8-sig")
        table = Table(
            self.files.layouts[0].table.name,
            [*columns.values()],
            iter(()),
            Notes(""),
            origin=dialect,
        )

        label_places = [[*columns].index(key) for key in labels]
        offered = ["0", "1"] if are_tick_columns(table, label_places) else classes
        offers = dict.fromkeys(label_places, offered)

        def own(place: int) -> Row:
            cells = records[place].cells
            if blank:
                cells |= dict.fromkeys(labels)
            elif self.files.class_names:  # the file has their numbers
                cells[LABEL] = label_text(self.corpus.documents[place].labels, None)
            return Row(place, [*map(cells.get, columns)])

        results = ((own(place), [*cells, records[place].place]) for place, cells in rows.items())
        written = write_table(target, table, {**added, SOURCE: str}, results, False, offers)
        for warning in kept_warnings(target, written.kept):
            print(f"Warning: {warning}")


def label_text(names: Sequence[str], separator: str | None) -> str:
    """As the label column would take it."""
    joinable = names and separator and separator.lower() != "none" and "\\" not in separator
    if len(names) == 1 or joinable:
        return (separator or "").join(names)
    return json.dumps(list(names), ensure_ascii=False)
