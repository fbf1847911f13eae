"""The rows on which a new model and an old one differ, as a table and as a CSV file."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from termkernel.data.sheets import label_text
from termkernel.io.spreadsheet import begins_with
from termkernel.model.comparison import Change
from termkernel.reporting.mistakes import write_rows


def changes_frame(changes: Sequence[Change]) -> pd.DataFrame:
    frame = pd.DataFrame(changes, columns=Change._fields)
    return frame.assign(**{key: frame[key].map(label_text) for key in ("label", "old", "new")})


def write_changes(target: Path, changes: Sequence[Change]) -> None:
    def written(cell: str | bool) -> str:
        return cell if isinstance(cell, str) else "yes" if cell else "no"

    rows = changes_frame(changes).itertuples(index=False)
    write_rows(target, Change._fields, (list(map(written, row)) for row in rows))


def is_changes_file(path: Path) -> bool:
    return begins_with(path, r"\W+".join(Change._fields))
