"""From a copy in any form to its checked content.

Errors here are clauses such as "it is damaged", for the caller to say which copy is meant.
"""

import hashlib
import io
import lzma
import tarfile
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from termkernel.corpora.reuters import editions
from termkernel.corpora.reuters.copies import (
    ARCHIVE_NAMES,
    NO_CORPUS_FILES,
    corpus_files,
    is_corpus_file,
    locate,
)
from termkernel.corpora.reuters.editions import Content, Edition
from termkernel.errors import TermKernelError

MOST_BYTES = 256_000_000  # The official edition unpacks to 28 MB.

# zipfile raises RuntimeError for a password or an unknown compression method.
DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    UnicodeDecodeError,
)

Member = tuple[str, int, IO[bytes]]  # its path, its size and its open file


def read_copy(path: Path) -> Content:
    """Read an archive or a folder."""
    try:
        copy = locate(path)
        if copy.is_file():
            check_size(copy.stat().st_size)
            return read_archive(copy.read_bytes())
        paths = corpus_files(copy)
        check_size(sum(file.stat().st_size for file in paths.values()))
        return _identify({name: file.read_bytes() for name, file in paths.items()})
    except OSError as error:
        raise TermKernelError(str(error)) from error


def read_archive(archive: bytes) -> Content:
    files = unpack(archive)
    if len(files) == 1 and (name := min(files)) in ARCHIVE_NAMES:  # as in UCI's zip
        archive = files[name]
        files = unpack(archive)
    as_published = hashlib.sha256(archive).hexdigest() == editions.OFFICIAL_ARCHIVE_CHECKSUM
    return _identify(files, as_published)


def check_content(content: Content, edition: Edition, verify: bool) -> Content:
    """Return `content` if it is of that edition and, with `verify`, unchanged."""
    title = editions.TITLES[edition]
    if content.edition != edition:
        raise TermKernelError(f"it is not the {title}")
    if verify and not content.verified:
        found = len(content.files)
        expected = editions.FILE_COUNTS[edition]
        count = f", and it has {found:,} files, not {expected:,}" if found != expected else ""
        raise TermKernelError(
            f"its checksum is not that of the {title}{count} (corpus.verify: false accepts it)"
        )
    return content


def _identify(found: dict[str, bytes], as_published: bool = False) -> Content:
    edition = _edition_of(found)
    files = {
        # What Windows tools add on the way is no change to the corpus.
        name: data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
        for name, data in found.items()
        if editions.FILE_NAMES[edition].fullmatch(name)
    }
    checksum = editions.content_checksum(edition, files)
    verified = as_published or checksum == editions.CONTENT_CHECKSUMS[edition]
    return Content(edition, files, checksum, verified)


def _edition_of(files: dict[str, bytes]) -> Edition:
    if any(map(editions.FILE_NAMES["official"].fullmatch, files)):
        return "official"
    if editions.APTEMOD_INDEX in files:
        return "aptemod"
    raise TermKernelError(NO_CORPUS_FILES)


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise TermKernelError(f"it holds more than {MOST_BYTES // 10**6} MB, too much for Reuters")


def unpack(archive: bytes) -> dict[str, bytes]:
    """Return the corpus files, and any archive of them, by their standard names."""
    members = _zip_members(archive) if archive.startswith(b"PK") else _tar_members(archive)
    files: dict[str, bytes] = {}
    total = 0
    try:
        for path, size, file in members:
            total += size
            check_size(total)
            if name := _standard_name(path):
                data = file.read(size)
                if files.setdefault(name, data) != data:
                    raise TermKernelError(f"it holds two different files named {name}")
    except DAMAGE as error:
        raise TermKernelError("it is damaged, or not a tar or zip archive") from error
    return files


def _standard_name(member: str) -> str | None:
    """Drop the folders that an archive wraps around a corpus file; None for any other file."""
    path = PurePosixPath(member.replace("\\", "/").lower())
    if path.is_absolute() or ".." in path.parts:
        raise TermKernelError(f"its member {member!r} points outside the archive")
    for name in (path.name, "/".join(path.parts[-2:])):
        if is_corpus_file(name) or name in ARCHIVE_NAMES:
            return name
    return None


def _zip_members(archive: bytes) -> Iterator[Member]:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        for member in opened.infolist():
            if not member.is_dir():
                with opened.open(member) as file:
                    yield member.filename, member.file_size, file


def _tar_members(archive: bytes) -> Iterator[Member]:
    with tarfile.open(fileobj=io.BytesIO(archive)) as opened:
        for member in opened:
            if member.isfile() and (file := opened.extractfile(member)):
                yield member.name, member.size, file
        # gzip checks its CRC at the end of the stream, and tarfile stops short of that.
        opened.fileobj.read(MOST_BYTES)
