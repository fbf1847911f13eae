"""From a copy in any form to its checked content.

Errors here are clauses such as "it is damaged", for the caller to say which copy is meant.
"""

import hashlib
from codecs import BOM_UTF8
from pathlib import Path

from termkernel.corpus.reuters import editions
from termkernel.corpus.reuters.archives import check_size, unpack
from termkernel.corpus.reuters.copies import ARCHIVE_NAMES, NO_CORPUS_FILES, corpus_files, locate
from termkernel.corpus.reuters.editions import Content, Edition
from termkernel.errors import TermKernelError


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
