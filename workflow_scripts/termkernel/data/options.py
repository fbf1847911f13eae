"""What the user said about the files: the reading flags, or the keys of `corpus`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from termkernel.config.vectors import vector_file_in
from termkernel.data.columns import USUAL_NAMES
from termkernel.io.table import Reading


class Choices(NamedTuple):
    text: Sequence[str] = ()
    label: Sequence[str] = ()
    split_column: str | None = None
    id_column: str | None = None
    group_column: str | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    quote: str | None = None
    no_header: bool = False
    skip_rows: int = 0
    unlabelled: Sequence[str] = ()  # the marks that stand for no label
    coders: bool = False  # each file, or each of several label columns, is another coder's
    multi_label: bool = False  # a text may have several labels or none, even if no row does
    column: Sequence[str] = ()  # further columns to learn from, each as NAME or NAME:KIND
    vectors: str | None = None  # a column of lists, or a .npy file
    listed_classes: Sequence[str] = ()  # against which the labels are checked
    # Called now and then with the number of labelled rows so far, and of their characters.
    check_size: Callable[[int, int], None] | None = None

    @property
    def has_fields(self) -> bool:
        return bool(self.column or self.vectors)

    @property
    def vector_file(self) -> Path | None:
        return vector_file_in(self.vectors)

    @property
    def coder_columns(self) -> Sequence[str]:
        return self.label if self.coders and len(self.label) > 1 else ()

    def reading(self, expected: Sequence[str] = ()) -> Reading:
        """`expected` are the columns of a model or an earlier file."""
        return Reading(
            encoding=self.encoding,
            sheet=self.sheet,
            quote=self.quote,
            no_header=self.no_header,
            skip_rows=self.skip_rows,
            named=[*self.text, *self.label],
            # Columns go by numbers in a table without a header, and by names in any other.
            expected=[name for name in expected if name.isdigit() == self.no_header],
            usual=USUAL_NAMES,
        )
