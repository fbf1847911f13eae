"""A sentence encoder's files, and how they must be run."""

import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from termkernel.errors import TermKernelError, missing_extra
from termkernel.features.encoders import hub
from termkernel.features.encoders.bert import ATTENTION_PARTS
from termkernel.io.digest import content_digest

# The runtimes: a publisher's ONNX export, our own graph of a BERT network, and the library.
EXPORT = "export"
BERT = "bert"
LIBRARY = "sentence-transformers"

NETWORKS = ("onnx/model.onnx", "model.onnx")
# Where an ONNX network keeps its weights if they are not inside it.
EXTERNAL_DATA = [f"{network}?*" for network in NETWORKS]
BERT_WEIGHTS = "model.safetensors"
BERT_FILES = [
    BERT_WEIGHTS,
    "tokenizer.json",
    "config.json",
    "modules.json",
    "sentence_bert_config.json",
    "[0-9]_Pooling/config.json",
]
LIBRARY_WEIGHTS = ["*.txt", "*.model", "model*.safetensors", "[0-9]_*/*"]


class Source(NamedTuple):
    folder: Path
    files: list[str]  # of an export, the network and its tokeniser
    revision: str | None  # on the Hub
    prompt: str
    pooling: str  # "mean" or "cls", or LIBRARY if that pools
    runtime: str

    def sha256(self) -> str:
        changed = tuple((self.folder / name).stat().st_mtime_ns for name in self.files)
        return _sha256(self.folder.absolute(), tuple(self.files), changed)

    def described(self) -> dict[str, Any]:
        """What identifies it, and how it is run."""
        how = {"prompt": self.prompt, "pooling": self.pooling, "runtime": self.runtime}
        return {"revision": self.revision, "sha256": self.sha256(), **how}


@cache
def _sha256(folder: Path, files: tuple[str, ...], changed: tuple[int, ...]) -> str:
    """Several views ask for it, and the weights take a moment to read."""
    return content_digest((name, folder / name) for name in files)


def find_encoder(
    model: str,
    prompt: str = "auto",
    pooling: str = "auto",
    inner_layers: bool = False,
    revision: str | None = None,
    **_: Any,
) -> Source:
    """ONNX Runtime gets only what it is known to get right; the rest goes to the library.

    An export gives no `inner_layers`, so where those are wanted it is only the second choice.
    """
    folder = hub.fetch(model, revision)
    revision = None if hub.own_folder(model) else folder.name
    prompt = _usual_prompt(model, folder) if prompt == "auto" else prompt
    described = (folder / "modules.json").is_file()

    def as_export() -> Source | None:
        hub.fetch(model, revision, [*NETWORKS, *EXTERNAL_DATA])
        files = [*_found(folder, NETWORKS)[:1], *_found(folder, ["tokenizer.json"])]
        if len(files) < 2 or _found(folder, EXTERNAL_DATA):
            return None
        if pooling == "auto" and not described and model != hub.MINILM_EXPORT:
            warnings.warn(
                f"{model} does not say how it pools its tokens, so their mean is taken. Set "
                "encoder.pooling to mean or cls, or name the sentence-transformers original.",
                stacklevel=2,
            )
        is_cls = pooling == "cls" and not described
        return Source(folder, files, revision, prompt, "cls" if is_cls else "mean", EXPORT)

    def as_bert() -> Source | None:
        if not (described and _is_plain_bert(folder)):
            return None
        hub.require_extra("onnx", "safetensors")
        if not _has_usual_weights(hub.fetch(model, revision, [BERT_WEIGHTS]) / BERT_WEIGHTS):
            return None
        return Source(folder, bert_files(folder), revision, prompt, "mean", BERT)

    def as_library() -> Source:
        if not described:
            raise TermKernelError(
                f"The encoder {model} must hold tokenizer.json and {' or '.join(NETWORKS)}, with "
                "the weights inside it, or be a sentence-transformers model, with modules.json."
            )
        return Source(folder, _library_files(model, revision), revision, prompt, LIBRARY, LIBRARY)

    if pooling == LIBRARY or (described and not _is_plain_mean(folder)):
        return as_library()
    if inner_layers and (source := as_bert()):
        return source
    try:
        export = as_export()
    except hub.NotDownloadedError:
        with suppress(TermKernelError):  # the same network may be here in another form
            return as_bert() or as_library()
        raise
    return export or as_bert() or as_library()


def read_config(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise TermKernelError(f"The encoder's file {path} is damaged: {error}") from None


def bert_files(folder: Path) -> list[str]:
    return _found(folder, BERT_FILES)


def _library_files(model: str, revision: str | None) -> list[str]:
    if not find_spec("sentence_transformers"):
        raise missing_extra(
            f"The encoder {model} is no mean-pooled ONNX, BERT or MPNet model, so it needs",
            "transformers",
        )
    patterns = LIBRARY_WEIGHTS
    if not any(hub.fetch(model, revision, patterns).glob("model*.safetensors")):
        patterns = [*patterns, "pytorch_model*.bin"]
    return _found(hub.fetch(model, revision, patterns), ["*.json", *patterns])


def _found(folder: Path, patterns: Sequence[str]) -> list[str]:
    files = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    return [path.relative_to(folder).as_posix() for path in files if path.is_file()]


def _is_plain_bert(folder: Path) -> bool:
    """Whether bert.py computes what the model's config describes."""
    config = read_config(folder / "config.json")
    usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
    is_usual = all(config.get(key, value) == value for key, value in usual.items())
    is_known = config.get("model_type") in ATTENTION_PARTS
    return is_known and is_usual and (folder / "tokenizer.json").is_file()


def _has_usual_weights(path: Path) -> bool:
    """NumPy has no bfloat16, and old files call a LayerNorm's weight gamma."""
    from safetensors import SafetensorError, safe_open

    if not path.is_file():
        return False
    try:
        with safe_open(path, "numpy") as weights:
            names = weights.keys()
            types = {weights.get_slice(name).get_dtype() for name in names}
    except SafetensorError as error:
        raise TermKernelError(f"The encoder's file {path} is damaged: {error}") from None
    return types <= {"F16", "F32", "I64"} and not any(name.endswith(".gamma") for name in names)


def _is_plain_mean(folder: Path) -> bool:
    modules = {
        m["type"].rpartition(".")[2]: m["path"] for m in read_config(folder / "modules.json")
    }
    if not {"Pooling"} <= modules.keys() <= {"Transformer", "Pooling", "Normalize"}:
        return False
    pooling = read_config(folder / modules["Pooling"] / "config.json")
    modes = [
        value if key == "pooling_mode" else key
        for key, value in pooling.items()
        if value and key.startswith("pooling_mode")
    ]
    changes_text = read_config(folder / "sentence_bert_config.json").get("do_lower_case")
    cuts_vector = read_config(folder / "config_sentence_transformers.json").get("truncate_dim")
    is_mean = modes in (["mean"], ["pooling_mode_mean_tokens"])
    return is_mean and pooling.get("include_prompt", True) and not (changes_text or cuts_vector)


def _usual_prompt(model: str, folder: Path) -> str:
    """The E5 family wants its prefix on every text, and says so only in prose."""
    config = read_config(folder / "config_sentence_transformers.json")
    prompts = config.get("prompts") or {}
    names = (config.get("default_prompt_name"), "classification", "Classification")
    is_e5 = re.search(r"(?i)\be5\b", Path(model).name) or prompts.get("query") == "query: "
    return next(filter(None, map(prompts.get, names)), "query: " if is_e5 else "")
