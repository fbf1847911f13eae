"""Opening any of the input formats as one stream of rows, and naming the others."""

import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from termkernel.errors import TermKernelError
from termkernel.io.citations import is_pubmed, is_web_of_science, pubmed_table, web_of_science_table
from termkernel.io.decoding import decoded
from termkernel.io.delimited import DELIMITERS, delimited_table
from termkernel.io.folders import folder_table, mail_table
from termkernel.io.header import HEAD_ROWS, fitness
from termkernel.io.json_lines import json_table, refuse_batch, refuse_json_document
from termkernel.io.lines import FASTTEXT_LABEL, fasttext_table, plain_table, read_lines
from termkernel.io.mail import is_mail
from termkernel.io.notes import Notes
from termkernel.io.parquet import open_parquet
from termkernel.io.references import reference_columns
from termkernel.io.ris import is_ris, ris_table
from termkernel.io.table import Reading, Row, Table

_SURVEYED_LINES = 1_000  # of JSON Lines from a pipe, to learn the keys

_EXPORT = "Export it as CSV"
_EXPORT_REFERENCES = "Export it as RIS or CSV, from a reference manager"
_BIBTEX = "a BibTeX file. Import it into a reference manager such as Zotero, and export RIS or CSV"
_SAVE_TEXT = "Save its text as a table or as text files"
_STATA = "a Stata data set. In Stata, save it as CSV with `export delimited`"
_SPSS = f"an SPSS data set. {_EXPORT}, with the value labels"
_R = "an R data file. In R, save the table with write.csv(table, 'table.csv', na = '')"
_YAML = "a YAML file. Convert it to CSV, with a row for each text and its label"
_ARROW = "an Arrow or Feather file. Save it as Parquet or CSV"
_PICKLE = "a Python pickle. Load it in Python, and save it as CSV or Parquet"

# These come first: some have no signature, and others are compressed inside.
_BY_SUFFIX = {
    ".arrow": _ARROW,
    ".bib": _BIBTEX,
    ".dta": _STATA,
    ".msg": "an Outlook message. Save the messages as .eml files, in a folder",
    ".pickle": _PICKLE,
    ".pkl": _PICKLE,
    ".rda": _R,
    ".rdata": _R,
    ".rds": _R,
    ".sas7bdat": f"a SAS data set. {_EXPORT}",
    ".yaml": _YAML,
    ".yml": _YAML,
}
_BY_SIGNATURE = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as xlsx or CSV",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed. Unpack it first",
    rb"(?s)7z\xbc\xaf|Rar!\x1a|.{257}ustar(\0|  \0)": "an archive. Unpack it first",
    rb"%PDF-": f"a PDF. {_SAVE_TEXT}",
    rb"\{\\rtf": f"an RTF document. {_SAVE_TEXT}",
    rb"SQLite format": f"an SQLite database. {_EXPORT}",
    rb"<stata_dta>": _STATA,
    rb"\$FL[23]@": _SPSS,
    rb"ARROW1\0": _ARROW,
    rb"\x89HDF": f"an HDF5 file. {_EXPORT}",
    rb"\x93NUMPY": "a NumPy array. Save the texts and labels as CSV",
    rb"From \S+ +\w{3} \w{3} +\d": "an mbox mailbox. Save the messages as .eml files, in a folder",
    rb"(\xef\xbb\xbf)?\s*%0 \w": f"a list of references in EndNote's format. {_EXPORT_REFERENCES}",
    rb"(?i)\W*(%.*\s+)*@(article|book|inproceedings|misc)\{": _BIBTEX,
    rb"(?i)\W*(%.*\s+)*@[a-z]+ ?\{[^\s,]*,\s*\w+\s*=": _BIBTEX,
    rb"(?i)\W*(%.*\s+)*@relation\s": f"an ARFF file. {_EXPORT}",
    rb"\W*<\?xml": f"an XML file. {_EXPORT}",
    rb"(?i)\W*<(!doctype html|html[\s>])": f"a web page. {_EXPORT}",
}
# Zip files, by a member that only this kind has.
_BY_MEMBER = {
    "xl/workbook.bin": "a binary Excel workbook. Save it as xlsx or CSV",
    "word/document.xml": f"a Word document. {_SAVE_TEXT}",
    "ppt/presentation.xml": f"a PowerPoint file. {_SAVE_TEXT}",
    "content.xml": "an OpenDocument file. Save it as xlsx or CSV",
    "Index/Document.iwa": f"a Numbers or Pages file. {_EXPORT}",
    "header.json": "a termkernel model, not data. Name the file with the texts",
}


@contextmanager
def open_table(path: Path | None, reading: Reading) -> Iterator[Table]:
    """Open a file, a folder or (for None) standard input."""

    def rows() -> Iterator[Row]:
        with reporting_os_errors(path):
            yield from table.rows

    with ExitStack() as stack:
        with reporting_os_errors(path):
            table = _open(path, reading, stack)
        yield replace(table, rows=rows())


@contextmanager
def reporting_os_errors(path: Path | None) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise TermKernelError(f"{error.filename or path} does not exist.") from None
    except OSError as error:
        name = error.filename or path or "standard input"
        raise TermKernelError(f"{name} cannot be read: {error.strerror or error}.") from None


def _open(path: Path | None, reading: Reading, stack: ExitStack) -> Table:
    if path is None:
        return _text_table(sys.stdin.buffer, None, reading, stack)
    if path.is_dir():
        return folder_table(path, reading.encoding)
    stream = stack.enter_context(path.open("rb"))
    start = stream.peek()[:1000]  # more reliable than the suffix
    refuse_other_formats(path, start)
    if is_mail(path):
        return mail_table(path, reading.encoding)
    if start.startswith(b"PK\x03\x04"):
        from termkernel.io.workbooks import open_workbook  # openpyxl is slow to import

        return stack.enter_context(open_workbook(path, reading))
    if start.startswith(b"PAR1\x15") or path.suffix.lower() == ".parquet":
        return stack.enter_context(open_parquet(path))
    return _text_table(stream, path, reading, stack)


def _text_table(stream: BinaryIO, path: Path | None, reading: Reading, stack: ExitStack) -> Table:
    notes = Notes(path.name if path else "standard input")
    suffix = path.suffix.lower() if path else None
    text = stack.enter_context(decoded(stream, reading.encoding))
    rest = read_lines(text, notes)
    sample = list(islice(rest, _SURVEYED_LINES))
    lines = chain(sample, rest)
    first = next(filter(None, map(str.strip, sample)), "")

    if is_pubmed(sample):
        return pubmed_table(lines, notes)
    if is_web_of_science(sample):
        return web_of_science_table(lines, notes)
    if suffix == ".ris" or is_ris(sample):
        return ris_table(lines, notes)
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\[?\s*\{\s*"', first):
        refuse_json_document(sample, notes.name, named_json=suffix == ".json")
        refuse_batch(first, notes.name)
        if not (path and stream.seekable()):
            return json_table(sample, lines, notes)
        again = stack.enter_context(path.open(encoding=text.encoding, newline=""))
        return json_table(read_lines(again, Notes(notes.name)), lines, notes)
    if path and FASTTEXT_LABEL.search(first) and not reading.no_header:
        return fasttext_table(lines, notes)
    if suffix in (None, ".txt") and first and not _is_table(sample, reading, piped=not path):
        return plain_table(lines, notes)
    return delimited_table(lines, sample, text.encoding, reading, notes)


def _is_table(sample: list[str], reading: Reading, piped: bool) -> bool:
    """Lines in a pipe or a .txt file are texts, unless they start with a header."""
    lines = [line for line in sample[:HEAD_ROWS] if line.strip()]
    if reading.no_header:
        return any(map(str.isdigit, (*reading.named, *reading.expected))) or "\t" in lines[0]
    for number, line in enumerate(lines):
        cells = [cell.strip("\"' \r\n") for cell in re.split(f"[{DELIMITERS}]", line)]
        named, known = fitness(cells, reading)
        if len(cells) == 1:
            found = piped and number == 0 and len(lines) > 1 and (named or known)
        elif re.search("[,;] ", line):  # prose, unless it has the very name that is wanted
            found = named or (number == 0 and any(fitness(cells, reading._replace(usual=()))))
        else:  # Excel saves "Unicode text" with tabs and the suffix .txt, titles and all
            found = named or (known and (number == 0 or (not piped and "\t" in line)))
        if found or (number == 0 and reference_columns(line.split("\t"))):
            return True
    return False


def refuse_other_formats(path: Path, start: bytes) -> None:
    """Raise an error if the file, which begins with `start`, is in a format that is not read."""
    if description := _describe(path, start):
        raise TermKernelError(f"{path.name} is {description}.")


def _describe(path: Path, start: bytes) -> str | None:
    if path.suffix.lower() in _BY_SUFFIX:
        return _BY_SUFFIX[path.suffix.lower()]
    if start.startswith(b"PK\x03\x04"):
        return _describe_zip(path)
    matches = (kind for signature, kind in _BY_SIGNATURE.items() if re.match(signature, start))
    return next(matches, None)


def _describe_zip(path: Path) -> str | None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = set(archive.namelist())
    except zipfile.BadZipFile:
        return None  # the reader of workbooks reports the damage
    for member, kind in _BY_MEMBER.items():
        if member in members:
            return kind
    if "[Content_Types].xml" in members:
        return None
    return "a zip archive. Unpack it, and name the table or the folder that it holds"
