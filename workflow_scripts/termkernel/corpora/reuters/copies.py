"""Finding the files of a copy on disk. Every start of the workflow imports this: keep it light."""

from pathlib import Path

from termkernel.corpora.reuters.editions import FILE_NAMES
from termkernel.errors import TermKernelError
from termkernel.io.digest import content_digest

NO_CORPUS_FILES = "it holds neither reut2-*.sgm files nor ApteMod's cats.txt"
HOW_TO_NAME_A_COPY = (
    "Set TERMKERNEL_REUTERS or corpus.reuters to reuters21578.tar.gz, to a folder of its files, "
    "or to NLTK's reuters folder or zip."
)

ARCHIVE_NAMES = ("reuters21578.tar.gz", "reuters.zip")
# Users also name the folder that they downloaded or unpacked into.
USUAL_PLACES = (".", "reuters21578", "reuters", *ARCHIVE_NAMES)
NLTK_PLACES = ("corpora/reuters", "corpora/reuters.zip")


def fingerprint(path: Path) -> str:
    try:
        copy = locate(path)
        return content_digest(
            [("", copy)] if copy.is_file() else sorted(corpus_files(copy).items())
        )
    except (OSError, TermKernelError) as error:
        raise unusable(path, error) from error


def unusable(named: Path, reason: Exception) -> TermKernelError:
    return TermKernelError(f"Cannot use {named} as Reuters-21578: {reason}. {HOW_TO_NAME_A_COPY}")


def locate(path: Path) -> Path:
    """Return the archive, or the folder of corpus files, that `path` is or holds."""
    if not path.exists():
        raise TermKernelError("it does not exist")
    for place in (*USUAL_PLACES, *NLTK_PLACES):
        candidate = path / place
        if candidate.is_file() or (candidate.is_dir() and _holds_corpus_files(candidate)):
            return candidate
    raise TermKernelError(NO_CORPUS_FILES)


def corpus_files(folder: Path) -> dict[str, Path]:
    """Return a folder's files of either edition by their standard names."""
    files: dict[str, Path] = {}
    for prefix in ("", "training/", "test/"):
        if (subfolder := folder / prefix).is_dir():
            files |= {prefix + path.name.lower(): path for path in subfolder.iterdir()}
    return {name: path for name, path in files.items() if is_corpus_file(name)}


def is_corpus_file(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in FILE_NAMES.values())


def _holds_corpus_files(folder: Path) -> bool:
    return any(is_corpus_file(path.name.lower()) for path in folder.iterdir())
