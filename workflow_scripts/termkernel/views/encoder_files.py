"""Finding a sentence encoder's two files, in a folder or on the Hugging Face Hub."""

from importlib.util import find_spec
from pathlib import Path

from termkernel.errors import TermKernelError, missing_extra
from termkernel.storage.digest import content_digest

NETWORK_FILES = ("onnx/model.onnx", "model.onnx")
TOKENISER_FILE = "tokenizer.json"


def require_extra() -> None:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise missing_extra("Embeddings need", "embed")


def encoder_fingerprint(name: str) -> str | None:
    """Digest a folder's encoder. One on the Hub is known by its name alone."""
    is_folder = Path(name).expanduser().is_dir()
    return content_digest((file.name, file) for file in find_encoder(name)) if is_folder else None


def find_encoder(name: str) -> tuple[Path, Path]:
    """Return the ONNX network and its tokeniser, downloading them if `name` is no folder."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return _download(name, NETWORK_FILES), _download(name, (TOKENISER_FILE,))
    networks = [folder / file for file in NETWORK_FILES if (folder / file).is_file()]
    if not networks or not (folder / TOKENISER_FILE).is_file():
        raise TermKernelError(
            f"encoder.model: {folder} must hold {TOKENISER_FILE} and {' or '.join(NETWORK_FILES)}."
        )
    return networks[0], folder / TOKENISER_FILE


def _download(name: str, candidates: tuple[str, ...]) -> Path:
    from huggingface_hub import hf_hub_download

    causes = []
    for file in candidates:
        try:
            return Path(hf_hub_download(name, file))
        except Exception as error:  # the Hub's client passes on its HTTP library's errors
            causes.append(str(error).strip().partition("\n")[0])
    raise TermKernelError(
        f"encoder.model: '{name}' is no folder, and the Hugging Face Hub gave no {candidates[0]} "
        f"for it. {causes[0]}"
    )
