"""Our own graph of a BERT network. test_sentence_transformers.py has the real models."""

import threading

import numpy as np
import pytest
from safetensors.numpy import save_file

from internals import Encoder
from termkernel import TermKernelError
from termkernel.config.method import PARTS
from termkernel.features.encoders import files
from tiny_bert import POSITIONS, layer_states, write_tiny_bert
from tiny_encoder import write_tiny_encoder


def parts_of(folder, text, max_tokens=128):
    encoded = next(
        Encoder(str(folder), max_tokens, inner_layers=True, precision="float32").encode([text])
    )
    return dict(zip(PARTS, np.split(encoded[:-1], len(PARTS)), strict=True))


def unit_mean(vectors):
    return pytest.approx(vectors.mean(axis=0) / np.linalg.norm(vectors.mean(axis=0)), abs=1e-5)


@pytest.mark.parametrize(("name", "prompt"), [("plain", []), ("e5-tiny", ["query", ":"])])
@pytest.mark.parametrize("words", [["my", "parcel", "is", "lost"], ["parcel"], []])
def test_each_part_is_what_the_formulas_give(tmp_path, name, prompt, words):
    weights = write_tiny_bert(tmp_path / name)
    _, inner, last = layer_states(weights, ["[CLS]", *prompt, *words, "[SEP]"])
    parts = parts_of(tmp_path / name, " ".join(words))
    assert parts["output"] == unit_mean(last)
    assert parts["inner"] == unit_mean(inner)
    assert parts["opening"] == unit_mean(inner[1 + len(prompt) :][:2])


@pytest.mark.parametrize(("max_tokens", "read"), [(10, 10), (POSITIONS + 1, POSITIONS)])
def test_a_long_text_is_cut_where_the_setting_or_the_network_ends(tmp_path, max_tokens, read):
    *_, last = layer_states(write_tiny_bert(tmp_path), ["[CLS]", *["my"] * (read - 2), "[SEP]"])
    assert parts_of(tmp_path, "my " * 900, max_tokens)["output"] == unit_mean(last)


def test_mpnet_sees_how_far_apart_the_tokens_are_up_to_its_last_position(tmp_path):
    weights = write_tiny_bert(tmp_path, model_type="mpnet")
    words = ["my", "parcel", "is", "lost"] * 20
    *_, last = layer_states(weights, ["[CLS]", *words[: POSITIONS - 4], "[SEP]"])
    assert parts_of(tmp_path, " ".join(words), POSITIONS)["output"] == unit_mean(last)


def test_weights_in_half_precision_and_with_a_prefix_are_read(tmp_path):
    weights = {name: each.astype("f2") for name, each in write_tiny_bert(tmp_path).items()}
    save_file({f"bert.{k}": v for k, v in weights.items()}, tmp_path / "model.safetensors")
    widened = {name: each.astype(float) for name, each in weights.items()}
    *_, last = layer_states(widened, ["[CLS]", "parcel", "[SEP]"])
    assert parts_of(tmp_path, "parcel")["output"] == unit_mean(last)


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_neither_batches_nor_threads_change_a_vector(tmp_path, precision):
    write_tiny_bert(tmp_path)
    texts = [" ".join("abc"[number % 3] * (number % 7)) for number in range(600)]
    encoder = Encoder(str(tmp_path), 16, inner_layers=True, precision=precision)
    alone = [next(encoder.encode([text])) for text in texts]
    assert np.array_equal(list(encoder.encode(texts, threads=2)), alone, equal_nan=True)


@pytest.mark.parametrize(
    "texts", [["a", "b", "c"], ["a", "a b", "a b c"], ["my " * 30 + x for x in "abc"]]
)
def test_three_texts_keep_three_threads_busy(tmp_path, monkeypatch, texts):
    write_tiny_bert(tmp_path)
    encoder = Encoder(str(tmp_path), 128, precision="float32")
    next(encoder.encode(["loading"]))
    import onnxruntime  # only now, so that its telemetry is off

    run = onnxruntime.InferenceSession.run
    all_at_once = threading.Barrier(3, timeout=10)

    def run_together(*arguments):
        all_at_once.wait()
        return run(*arguments)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", run_together)
    assert len(list(encoder.encode(texts, threads=3))) == 3


def test_an_export_is_preferred_unless_inner_layers_are_wanted(tmp_path):
    write_tiny_encoder(tmp_path)
    write_tiny_bert(tmp_path)
    assert files.find_encoder(str(tmp_path)).runtime == files.EXPORT
    assert files.find_encoder(str(tmp_path), inner_layers=True).runtime == files.BERT


@pytest.mark.parametrize(
    "config",
    [
        {"model_type": "roberta"},
        {"hidden_act": "relu"},
        {"position_embedding_type": "relative_key"},
    ],
)
def test_other_architectures_need_the_library(tmp_path, monkeypatch, config):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    write_tiny_bert(tmp_path, **config)
    with pytest.raises(TermKernelError, match=r'pip install "\.\[transformers\]"'):
        parts_of(tmp_path, "a")


def test_weights_under_their_old_names_need_the_library(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    weights = write_tiny_bert(tmp_path)
    renamed = {k.replace("LayerNorm.weight", "LayerNorm.gamma"): v for k, v in weights.items()}
    save_file(renamed, tmp_path / "model.safetensors")
    with pytest.raises(TermKernelError, match=r'pip install "\.\[transformers\]"'):
        parts_of(tmp_path, "a")


def test_damaged_weights_are_named(tmp_path):
    write_tiny_bert(tmp_path)
    (tmp_path / "model.safetensors").write_text("version https://git-lfs")
    with pytest.raises(TermKernelError, match=r"model\.safetensors is damaged"):
        parts_of(tmp_path, "a")
