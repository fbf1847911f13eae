"""Folders of text files."""

from collections.abc import Iterator
from pathlib import Path

from termkernel.corpus.own import limits
from termkernel.corpus.own.cells import Row, Table
from termkernel.corpus.own.decoding import NotTextError, read_lines
from termkernel.corpus.own.notes import Notes

_SYSTEM_NAMES = {"__macosx", "desktop.ini", "thumbs.db"}
# Text files may have any suffix or none, so it is the others that are listed.
_NOT_TEXT = {".doc", ".docx", ".odt", ".pdf", ".ppt", ".pptx", ".rtf", ".xls", ".xlsx"}
_NOT_TEXT |= {".gif", ".jpeg", ".jpg", ".png", ".mp3", ".mp4", ".gz", ".parquet", ".zip"}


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
    name = folder.resolve().name
    notes = Notes(name)

    def rows() -> Iterator[Row]:
        for number, (file, path) in enumerate(text_files(folder, notes), 1):
            guesses = Notes(file)
            try:
                text = _read_text(path, f"{name}/{file}", encoding, guesses)
            except NotTextError:
                notes.count("files that are not text, skipped", file)
                continue
            if any(guesses):
                notes.count("files not in UTF-8, for which --encoding was guessed", file)
            yield Row(number, [file, text])

    return Table(name, ["file", "text"], rows(), notes, plain=True)


def _read_text(path: Path, name: str, encoding: str | None, notes: Notes) -> str:
    lines, length = [], 0
    with path.open("rb") as stream:
        for line in read_lines(stream, name, encoding, notes):
            lines.append(line)
            length += len(line)
            if length > limits.MAX_DOCUMENT_CHARACTERS:
                raise limits.too_long(name)
    return "".join(lines)
