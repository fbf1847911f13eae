"""Folders of text files and mail."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from termkernel.io import limits
from termkernel.io.decoding import decoded
from termkernel.io.lines import NotTextError, read_lines
from termkernel.io.mail import is_mail, mail_text
from termkernel.io.notes import Notes
from termkernel.io.table import Row, Table
from termkernel.options import option

_SYSTEM_NAMES = {"__macosx", "desktop.ini", "thumbs.db"}
# Text files may have any suffix or none, so it is the others that are listed.
_NOT_TEXT = {".doc", ".docx", ".odt", ".pdf", ".ppt", ".pptx", ".rtf", ".xls", ".xlsx"}
_NOT_TEXT |= {".gif", ".jpeg", ".jpg", ".png", ".mp3", ".mp4", ".msg", ".gz", ".parquet", ".zip"}


def text_files(folder: Path, notes: Notes) -> Iterator[tuple[str, Path]]:
    """Yield each file's path within `folder`, and its full path, in sorted order."""

    def walk(parent: Path, ancestors: set[Path]) -> Iterator[tuple[str, Path]]:
        for path in sorted(parent.iterdir(), key=lambda path: path.name):
            name = path.relative_to(folder).as_posix().encode(errors="backslashreplace").decode()
            if path.name.startswith(".") or path.name.lower() in _SYSTEM_NAMES:
                notes.count("hidden and system files, skipped", name)
            elif (path / "work" / "token").exists() or path.suffix == ".model":
                notes.count("termkernel's own results and models, skipped", name)
            elif path.is_dir() and path.resolve() not in ancestors:
                yield from walk(path, ancestors | {path.resolve()})
            elif path.is_file() and path.suffix.lower() not in _NOT_TEXT:
                yield name, path
            else:
                notes.count("files that are not text, skipped", name)

    return walk(folder, {folder.resolve()})


def folder_table(folder: Path, encoding: str | None) -> Table:
    notes = Notes(folder.resolve().name)
    return _file_table(text_files(folder, notes), encoding, notes)


def mail_table(message: Path, encoding: str | None) -> Table:
    return _file_table([(message.name, message)], encoding, Notes(message.name))


def _file_table(files: Iterable[tuple[str, Path]], encoding: str | None, notes: Notes) -> Table:
    def rows() -> Iterator[Row]:
        for number, (name, path) in enumerate(files, 1):
            if is_mail(path):
                notes.count("messages, read as their subject and body", name)
                yield Row(number, [name, mail_text(path, encoding)])
                continue
            try:
                yield Row(number, [name, _plain_text(path, name, encoding, notes)])
            except NotTextError:
                if encoding:
                    raise
                notes.count("files that are not text, skipped", name)

    return Table(notes.name, ["file", "text"], rows(), notes, plain=True)


def _plain_text(path: Path, name: str, encoding: str | None, notes: Notes) -> str:
    text = io.StringIO(newline="")
    own_notes = Notes(f"{notes.name}/{name}")
    with path.open("rb") as stream, decoded(stream, encoding) as file:
        for line in read_lines(file, own_notes):
            text.write(line)
            if text.tell() > limits.MAX_DOCUMENT_CHARACTERS:
                raise limits.too_long(own_notes.name)
    if any(own_notes):
        notes.count(f"files read as {file.encoding}, which {option('encoding')} overrides", name)
    return text.getvalue()
