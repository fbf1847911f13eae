"""A quick digest of a corpus's bytes, which tells the workflow when it has been edited."""

from collections.abc import Sequence
from pathlib import Path

from termkernel.errors import TermKernelError
from termkernel.io import limits
from termkernel.io.digest import content_digest
from termkernel.io.folders import text_files
from termkernel.io.notes import Notes
from termkernel.io.opening import reporting_os_errors


def fingerprint(path: Path) -> str:
    with reporting_os_errors(path):
        return content_digest(corpus_files(path))


def files_in(sources: Sequence[Path], target: Path) -> list[Path]:
    """The inputs that an existing `target` must not be."""
    folders = [source for source in sources if source.is_dir() and target.exists()]
    return [*sources, *(file for each in folders for _, file in text_files(each, Notes("")))]


def corpus_files(path: Path) -> list[tuple[str, Path]]:
    """List a corpus's files by their names within it, or refuse it as missing or too large."""
    files = []
    size = 0
    with reporting_os_errors(path):
        for name, file in text_files(path, Notes("")) if path.is_dir() else [("", path)]:
            size += file.stat().st_size
            limits.check_corpus_size(path.name, size)
            if not file.is_file():
                raise TermKernelError(
                    f"{path} is not a regular file. A corpus is read more than once, so save it."
                )
            files.append((name, file))
    return files
