"""The files that a command reads: those that are named, or else those of the project here."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termkernel.errors import TermKernelError, warn
from termkernel.io.notes import listed
from termkernel.io.numbered import newest_model
from termkernel.model.file import is_model
from termkernel.options import ReadOptions

if TYPE_CHECKING:  # `predict` on named files does not wait for pydantic
    from termkernel.config.corpus import CorpusSettings
    from termkernel.config.schema import Settings

HERE = Path()
NO_OUTPUT = (
    "Name the {} to write, with -o. You can leave that out only in a project (`termkernel init "
    "DATA`), and only if you name no data."
)


def settings_for(configfile: Path | None, flags: dict[str, Any]) -> "Settings":
    """For a command that learns."""
    from termkernel.config.load import gather_settings

    settings = gather_settings([configfile] if configfile else [], flags)
    if not settings.corpus.path:
        raise TermKernelError(
            "Name the data: the file with your texts, and any sheets. Or name it once and for "
            "all, with `termkernel init DATA`."
        )
    if not settings.corpus.sheet_folder and (project := _project()):
        named = {path.resolve() for path in settings.corpus.named_paths()}
        left_out = [sheet for sheet in project.sheets() if sheet.resolve() not in named]
        if left_out and any(path.resolve() in named for path in project.named_paths()):
            warn(
                f"only the named files are read, and not the project's {listed(left_out, 3)}. "
                "To read those too, name no data."
            )
    return settings


@dataclass(frozen=True)
class Inputs:
    """Of a command that uses a model."""

    model: Path
    sources: list[Path]  # none stands for standard input
    options: ReadOptions
    is_newest: bool = False  # the model was not named
    project: "CorpusSettings | None" = None  # if the sources are its files

    @property
    def warnings(self) -> list[str]:
        return self.project.sheet_warnings() if self.project else []

    def what_was_read(self, name: str, rows: str) -> str:
        return f"Read {f'{self.model} and ' if self.is_newest else ''}{name}: {rows}."


def find_model(words: Sequence[str]) -> tuple[Path, list[str]]:
    """With the other words. Unless the first is a model, it is the project's newest."""
    if words and (words[0].endswith(".model") or _is_model(words[0])):
        return Path(words[0]), list(words[1:])
    from termkernel.config.project import MODELS, is_project

    has_project = is_project(HERE)
    if has_project and (newest := newest_model(HERE / MODELS)):
        return newest, list(words)
    if words:
        return Path(words[0]), list(words[1:])  # loading it will say what is wrong
    if has_project:
        raise TermKernelError("This project has no model yet. Run `termkernel fit`, or name one.")
    raise TermKernelError("Name the model: a file from `termkernel fit`.")


def find_inputs(words: Sequence[str], flags: dict[str, Any], labelled: bool = False) -> Inputs:
    """`words` are the model and the data. Only rows that need not be `labelled` come by a pipe."""
    model, data = find_model(words)
    sources = [] if data == ["-"] else list(map(Path, data))
    named = Inputs(model, sources, ReadOptions(**flags), is_newest=len(data) == len(words))
    if (data and not labelled) or not (project := _project()):
        return named
    if not (data or (not labelled and _reads_standard_input())):
        options = replace(project.reading, **flags, test=None, split_column=None)
        return replace(
            named, sources=project.data_paths(test=False), options=options, project=project
        )
    if labelled and "classes" not in flags:  # its classes hold for every file
        from termkernel.config.corpus import OF_CLASS_LIST

        return replace(
            named, options=ReadOptions(**project.model_dump(include=OF_CLASS_LIST) | flags)
        )
    return named


def _project() -> "CorpusSettings | None":
    if not (HERE / "config.yaml").exists():
        return None
    from termkernel.config.project import is_project, project_settings

    return project_settings(HERE).corpus if is_project(HERE) else None


def _is_model(word: str) -> bool:
    with suppress(OSError):  # a text to explain may be too long for a name
        return Path(word).is_file() and is_model(Path(word))
    return False


def _reads_standard_input() -> bool:
    """In a project. A pipeline that has delivered no rows must not get the project's instead."""
    if sys.stdin is None or sys.stdin.isatty():
        return False
    if _has_content(sys.stdin.buffer):
        return True
    if _is_pipe_or_file(sys.stdin.buffer):
        raise TermKernelError(
            "standard input is empty. If you meant the project's data, add this to the command: "
            f"< {os.devnull}"
        )
    return False


def _is_pipe_or_file(stream: Any) -> bool:
    """Most schedulers give a command the null device, which is neither."""
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except OSError:  # a stream in memory
        return False
    return not stat.S_ISCHR(mode)


def _has_content(stream: Any) -> bool:
    if not stream.seekable():
        return bool(stream.peek(1))
    start = stream.tell()
    first = stream.read(1)
    stream.seek(start)
    return bool(first)
