"""Naming the formats that termkernel does not read, each with a way out."""

import re
import zipfile
from pathlib import Path

from termkernel.errors import TermKernelError

_EXPORT = "Export it as CSV"
_EXPORT_REFERENCES = "Export it as RIS or CSV, from a reference manager"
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
    rb"\W*PMID- ": f"a list of references in PubMed's format. {_EXPORT_REFERENCES}",
    rb"(\xef\xbb\xbf)?\s*%0 \w": f"a list of references in EndNote's format. {_EXPORT_REFERENCES}",
    rb"\W*FN .*\s+VR \d": f"a list of references from Web of Science. {_EXPORT_REFERENCES}",
    rb"(?i)\W*(%.*\s+)*@(article|book|inproceedings|misc)\{": (
        f"a BibTeX file. {_EXPORT_REFERENCES}"
    ),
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
