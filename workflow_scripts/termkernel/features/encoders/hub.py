"""An encoder's folder: the user's own, or one from the Hugging Face Hub."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partialmethod
from importlib.util import find_spec
from pathlib import Path

from termkernel.errors import TermKernelError, missing_extra
from termkernel.io.saving import NO_ROOM
from termkernel.progress import announce

MINILM_EXPORT = "Xenova/all-MiniLM-L6-v2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
# The revisions that the documented figures were measured with.
PINNED = {
    MINILM_EXPORT: "751bff37182d3f1213fa05d7196b954e230abad9",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    E5: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    MPNET: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}
COPIES = "TERMKERNEL_ENCODERS"  # names a folder that has a folder for each encoder


class NotDownloadedError(TermKernelError):
    """Some files of an encoder are not on this machine, and cannot be fetched."""


def has_extra(*more_packages: str) -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub", *more_packages)))


def require_extra(*more_packages: str) -> None:
    if not has_extra(*more_packages):
        raise missing_extra("Embeddings need", "embed")


def is_folder(model: str) -> bool:
    return Path(model).expanduser().is_dir()


def own_folder(model: str) -> Path | None:
    """The folder that `model` names, or else its copy among the user's."""
    return Path(model).expanduser() if is_folder(model) else copy_of(model)


def copy_of(name: str) -> Path | None:
    copies = os.environ.get(COPIES)
    if copies and (folder := Path(copies, name).expanduser()).is_dir():
        return folder
    return None


def fetch(model: str, revision: str | None, weights: Sequence[str] = ()) -> Path:
    """Return a folder with the model's JSON files, and those that match the patterns `weights`."""
    if folder := own_folder(model):
        return folder
    revision = revision or PINNED.get(model)
    folder = _download(model, revision, ("*.json",))
    if not weights:
        return folder
    patterns = ("*.json", *weights)
    cached = (file for pattern in weights for file in folder.glob(pattern))
    if all(file.suffix == ".json" for file in cached):
        _announce_download(model, folder.name, patterns)
    return _download(model, folder.name, patterns)


def _announce_download(model: str, revision: str, patterns: tuple[str, ...]) -> None:
    from huggingface_hub import constants, snapshot_download

    with suppress(Exception):  # the download itself says why it fails
        files = snapshot_download(
            model, revision=revision, allow_patterns=[*patterns], dry_run=True, tqdm_class=_bar(1e9)
        )
        if size := sum(file.file_size or 0 for file in files if file.will_download):
            announce(
                f"Downloading {model} ({size / 1e6:,.0f} MB) from the Hugging Face Hub into "
                f"{constants.HF_HUB_CACHE}. This happens once. For a machine without a network, "
                f"put a copy in the folder that {COPIES} names."
            )


@cache  # each view of an encoder asks for it
def _download(model: str, revision: str | None, patterns: tuple[str, ...]) -> Path:
    require_extra()
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                model, revision=revision, allow_patterns=[*patterns], tqdm_class=_bar(2)
            )
        )
    except Exception as error:  # the Hub's client passes on its HTTP library's errors
        cause = str(error).strip().partition("\n")[0]
        raise NotDownloadedError(
            f"The encoder '{model}' was not found on this machine, and "
            f"{_why_not_downloaded(error)} ({cause})"
        ) from None


def _bar(delay: float) -> type:
    """A progress bar that shows only after so many seconds, and so not for cached files."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        __init__ = partialmethod(tqdm.__init__, delay=delay)

    return Bar


def _why_not_downloaded(error: Exception) -> str:
    """Only the Hub's own answer shows that it lacks a model."""
    from huggingface_hub import constants, errors

    if isinstance(error, errors.GatedRepoError):
        return "the Hugging Face Hub gives it only to those who log in and accept its terms."
    if isinstance(error, errors.RevisionNotFoundError):
        return "the Hugging Face Hub lacks the revision of it that is needed."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return "the Hugging Face Hub lacks it, or keeps it private."
    # By the words, since the Hub's client for large files passes on no error number.
    if any(os.strerror(code) in str(error) for code in NO_ROOM):
        return f"{constants.HF_HUB_CACHE} has no room for it. Make room, or set HF_HOME."
    if isinstance(error, OSError) and error.filename:
        return "it cannot be saved in Hugging Face's cache, which HF_HOME moves."
    return (
        "the Hugging Face Hub cannot be reached. Check the connection and HF_HUB_OFFLINE, or "
        f"put a copy of it, as OWNER/NAME, in the folder that {COPIES} names."
    )
