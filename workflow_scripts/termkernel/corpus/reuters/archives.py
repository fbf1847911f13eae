"""Reading corpus files out of a tar or a zip, in memory, so that no archive can write anywhere."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from termkernel.corpus.reuters.copies import ARCHIVE_NAMES, is_corpus_file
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
