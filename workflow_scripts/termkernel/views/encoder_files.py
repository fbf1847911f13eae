"""Finding a sentence encoder, in a folder or on the Hugging Face Hub, and how it must be run."""

import json
import re
import warnings
from functools import partialmethod
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from termkernel.errors import TermKernelError, missing_extra
from termkernel.storage.digest import content_digest

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"  # an export that does not say that it is mean-pooled
NETWORKS = ("onnx/model.onnx", "model.onnx")
# Where an ONNX network keeps its weights if they are not inside it.
EXTERNAL_DATA = [f"{network}?*" for network in NETWORKS]
LIBRARY_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors", "[0-9]_*/*"]
LIBRARY = "sentence-transformers"


class Source(NamedTuple):
    folder: Path
    files: list[str]  # for ONNX Runtime, the network and its tokeniser
    revision: str | None  # on the Hub
    prompt: str
    pooling: str  # "mean" or "cls" for ONNX Runtime, or LIBRARY

    def sha256(self) -> str:
        return content_digest((name, self.folder / name) for name in self.files)


def require_extra() -> None:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise missing_extra("Embeddings need", "embed")


def find_encoder(
    model: str, prompt: str = "auto", pooling: str = "auto", revision: str | None = None, **_: Any
) -> Source:
    """ONNX Runtime gets only what it is known to get right; the rest goes to the library."""
    local = Path(model).expanduser().is_dir()

    def fetch(*patterns: str) -> Path:
        return (
            Path(model).expanduser() if local else _download(model, revision, ["*.json", *patterns])
        )

    folder = fetch()
    revision = None if local else folder.name
    prompt = _usual_prompt(model, folder) if prompt == "auto" else prompt
    described = (folder / "modules.json").is_file()
    if pooling != LIBRARY and (not described or _is_plain_mean(folder)):
        fetch(*NETWORKS, *EXTERNAL_DATA)
        files = [*_found(folder, NETWORKS)[:1], *_found(folder, ["tokenizer.json"])]
        if len(files) == 2 and not _found(folder, EXTERNAL_DATA):
            if pooling == "auto" and not described and model != DEFAULT_MODEL:
                warnings.warn(
                    f"{model} does not say how it pools its tokens, so their mean is taken. Set "
                    "encoder.pooling to mean or cls, or name the sentence-transformers original.",
                    stacklevel=2,
                )
            cls = pooling == "cls" and not described
            return Source(folder, files, revision, prompt, "cls" if cls else "mean")
    if not described:
        raise TermKernelError(
            f"encoder.model: {model} must hold tokenizer.json and {' or '.join(NETWORKS)}, with "
            "the weights inside it, or be a sentence-transformers model, with modules.json."
        )
    if not find_spec("sentence_transformers"):
        raise missing_extra(
            f"encoder.model: {model} is no mean-pooled ONNX model, so it needs", "transformers"
        )
    has_safetensors = any(fetch(*LIBRARY_FILES).glob("model*.safetensors"))
    patterns = LIBRARY_FILES if has_safetensors else [*LIBRARY_FILES, "pytorch_model*.bin"]
    return Source(folder, _found(fetch(*patterns), patterns), revision, prompt, LIBRARY)


def _found(folder: Path, patterns: Any) -> list[str]:
    files = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    return [path.relative_to(folder).as_posix() for path in files if path.is_file()]


def _config(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise TermKernelError(f"encoder.model: {path} is damaged: {error}") from None


def _is_plain_mean(folder: Path) -> bool:
    modules = {m["type"].rpartition(".")[2]: m["path"] for m in _config(folder / "modules.json")}
    if not {"Pooling"} <= modules.keys() <= {"Transformer", "Pooling", "Normalize"}:
        return False
    pooling = _config(folder / modules["Pooling"] / "config.json")
    modes = [
        value if key == "pooling_mode" else key
        for key, value in pooling.items()
        if value and key.startswith("pooling_mode")
    ]
    changes_text = _config(folder / "sentence_bert_config.json").get("do_lower_case")
    cuts_vector = _config(folder / "config_sentence_transformers.json").get("truncate_dim")
    is_mean = modes in (["mean"], ["pooling_mode_mean_tokens"])
    return is_mean and pooling.get("include_prompt", True) and not (changes_text or cuts_vector)


def _usual_prompt(model: str, folder: Path) -> str:
    """The E5 family wants its prefix on every text, and says so only in prose."""
    config = _config(folder / "config_sentence_transformers.json")
    prompts = config.get("prompts") or {}
    names = (config.get("default_prompt_name"), "classification", "Classification")
    is_e5 = re.search(r"(?i)\be5\b", Path(model).name) or prompts.get("query") == "query: "
    return next(filter(None, map(prompts.get, names)), "query: " if is_e5 else "")


def _download(model: str, revision: str | None, patterns: list[str]) -> Path:
    require_extra()
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        __init__ = partialmethod(tqdm.__init__, delay=2)  # none for files that are cached

    try:
        return Path(
            snapshot_download(model, revision=revision, allow_patterns=patterns, tqdm_class=Bar)
        )
    except Exception as error:  # the Hub's client passes on its HTTP library's errors
        cause = str(error).strip().partition("\n")[0]
        raise TermKernelError(
            f"encoder.model: '{model}' is no folder, and {_why_not_downloaded(error)} ({cause})"
        ) from None


def _why_not_downloaded(error: Exception) -> str:
    """Only the Hub's own answer shows that it lacks a model."""
    from huggingface_hub import errors

    if isinstance(error, errors.GatedRepoError):
        return "the Hugging Face Hub gives it only to those who log in and accept its terms."
    if isinstance(error, errors.RevisionNotFoundError):
        return "the Hugging Face Hub lacks the revision of it that is needed."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return "the Hugging Face Hub lacks it, or keeps it private."
    if isinstance(error, OSError) and error.filename:
        return "it cannot be saved in Hugging Face's cache, which HF_HOME moves."
    return (
        "the Hugging Face Hub cannot be reached. Check the connection and HF_HUB_OFFLINE, or "
        "name a folder with a copy of the model."
    )
