"""`termkernel.init` and `termkernel.Project`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from termkernel.api.arguments import check_count
from termkernel.api.reading import FilePath, corpus_keys, read_frame
from termkernel.api.sheet_writing import Data, Sheet, check_sheet, suggest_sheet
from termkernel.api.suggesting import Wanted, check_batch_size
from termkernel.config.load import load_settings
from termkernel.config.project import (
    CONFIG,
    MODELS,
    SHEETS,
    config_text,
    project_settings,
    seen_from_outside,
)
from termkernel.config.schema import Settings
from termkernel.data.dataset import Dataset
from termkernel.data.reading import read_with_files
from termkernel.errors import TermKernelError, warn
from termkernel.io.numbered import check_folder, newest_model
from termkernel.io.saving import write_text
from termkernel.options import called_through


class Project:
    """A folder from `init`: the data, its classes, and the sheets that bring the labels.

    Each method reads config.yaml and the sheets anew, as a command in that folder does.

    Parameters
    ----------
    folder : str or Path, default="."

    References
    ----------
    The manual's page "Labelling", docs/labelling.md.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rows = "text,label\\nlate parcel,post\\nwrong invoice,billing\\nparcel lost,\\n"
    ...     _ = pathlib.Path(folder, "t.csv").write_text(rows)
    ...     _ = init("t.csv", folder=folder)
    ...     Project(folder).suggest(1, method="T").path.name
    '001-suggest.csv'
    """

    def __init__(self, folder: FilePath = ".") -> None:
        self.folder = Path(folder).expanduser().absolute()
        project_settings(self.folder)  # to refuse any other folder at once

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    @property
    def sheets(self) -> list[Path]:
        """In the order in which they are read."""
        return project_settings(self.folder).corpus.sheets()

    @property
    def model(self) -> Path | None:
        """The newest that `termkernel fit` has numbered."""
        return newest_model(self.folder / MODELS)

    @called_through("read")
    def read(self) -> pd.DataFrame:
        """The data with the sheets' labels, as `termkernel.read` gives it."""
        corpus = project_settings(self.folder).corpus
        for warning in corpus.sheet_warnings():
            warn(warning)
        return read_frame(corpus.data_paths(test=False), corpus.reading)

    @called_through("settings")
    def suggest(
        self,
        n: int = 50,
        *,
        random: int = 0,
        audit: bool = False,
        find: Any = None,
        method: str | None = None,
        seed: int | None = None,
        threads: int = 1,
    ) -> Sheet:
        """Write the rows of `termkernel.suggest` to the next sheet. With n=0, only take stock.

        The result has the sheet's `path`, and as its `summary` the lines that the command prints.
        """
        check_batch_size(n, random)
        settings = project_settings(self.folder, {} if seed is None else {"seed": seed})
        wanted = Wanted(n, random, audit, None if find is None else str(find))
        return suggest_sheet(_data(settings, method, threads, labelled=False), wanted)

    @called_through("settings")
    def check(self, n: int | None = None, *, method: str | None = None, threads: int = 1) -> Sheet:
        """Write the rows of `termkernel.check` to the next sheet. If there are none, no `path`."""
        if n is not None:
            check_count("n", n, least=1)
        return check_sheet(_data(project_settings(self.folder), method, threads, labelled=True), n)


def _data(settings: Settings, method: str | None, threads: int, labelled: bool) -> Data:
    data = Data.read(settings, method, threads, None, labelled)
    for warning in data.warnings:
        warn(warning)
    return data


@called_through("read")
def init(*paths: FilePath, folder: FilePath = ".", **given: Any) -> Project:
    """Make a folder a project: write a short config.yaml that names the data and how to read it.

    Parameters
    ----------
    *paths : str or Path
        The data, as for `read`. Relative paths start at `folder`, as all in its config.yaml do.
    folder : str or Path, default="."
    **given
        Any of the commands' reading flags, as for `read`.

    Returns
    -------
    Project

    References
    ----------
    The manual's page "Labelling", docs/labelling.md.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "t.csv").write_text("mail,team\\nlate parcel,post\\n")
    ...     init("t.csv", folder=folder, text="mail", label="team").read().label.tolist()
    ['post']
    """
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TermKernelError("Name each file as an argument of its own: init('a.csv', 'b.csv').")
    _, warnings = start_project(Path(folder).expanduser(), paths, corpus_keys(given, "init"))
    for warning in warnings:
        warn(warning)
    return Project(folder)


def start_project(
    folder: Path, paths: Sequence[FilePath], reading: dict[str, Any]
) -> tuple[Dataset, list[str]]:
    """Nothing is written unless the data can be read so. Return it, with any warnings."""
    config, sheets = folder / CONFIG, folder / SHEETS
    if config.exists():
        raise TermKernelError(f"{config} exists already. Edit its corpus.path, or move it away.")
    keys = {"path": [os.fspath(path) for path in paths], **reading}
    own = load_settings({"corpus": keys | {"sheet_folder": SHEETS}}).corpus
    corpus = seen_from_outside(own, folder)
    for path in corpus.named_paths():
        if sheets.resolve().is_relative_to(path.resolve()):
            raise TermKernelError(
                f"{sheets}/ would be read as texts of {path.resolve()}. Make the project beside "
                "that folder, and not in it."
            )
    check_folder(sheets)
    dataset, _ = read_with_files(corpus.data_paths(test=False), corpus.reading, labelled=False)
    sheets.mkdir(parents=True, exist_ok=True)
    write_text(config, config_text(keys))
    return dataset, [*corpus.sheet_warnings(), *dataset.description.warnings]
