import json
import os
import subprocess
import sys

import numpy as np
import onnx
import pytest

from internals import Encoder
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.experiment.embeddings import embed_through_store
from termkernel.features.encoders import files, hub
from termkernel.features.encoders.files import find_encoder
from tiny_encoder import VOCABULARY, describe, write_tiny_encoder


def test_an_embedding_is_the_unit_mean_of_the_first_tokens(tmp_path):
    table = write_tiny_encoder(tmp_path)
    encoder = Encoder(str(tmp_path), max_tokens=3)
    mean = table[[VOCABULARY.index(token) for token in ("a", "##b", "c")]].mean(axis=0)
    vectors = list(encoder.encode(["Ab c dropped", "", "z"], threads=2))
    assert vectors[0][:-1] == pytest.approx(mean / np.linalg.norm(mean), abs=1e-6)
    assert np.isfinite(np.array(vectors)[:, :-1]).all()


def vector(folder, text, **settings):
    return next(Encoder(str(folder), 16, **settings).encode([text]))[:-1]


def unit(x):
    return pytest.approx(x / np.linalg.norm(x), abs=1e-6)


def test_a_bare_export_warns_unless_told_how_it_pools(tmp_path):
    a, b = write_tiny_encoder(tmp_path)[1:3]
    (tmp_path / "modules.json").unlink()
    with pytest.warns(UserWarning, match="not say.* pools"):
        assert vector(tmp_path, "a b") == unit(a + b)
    assert vector(tmp_path, "a b", pooling="cls") == unit(a)


def test_positions_count_up(tmp_path):
    table = write_tiny_encoder(tmp_path, positions=True)
    assert vector(tmp_path, "c d") == unit(table[[3, 4, 0, 1]].sum(axis=0))


def test_prompts_go_before_the_text(tmp_path):
    write_tiny_encoder(folder := tmp_path / "e5-tiny")
    assert vector(folder, "a") == unit(vector(folder, "query: a", prompt=""))
    config = {"prompts": {"query": "q ", "mine": "m "}, "default_prompt_name": "mine"}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(config))
    assert vector(folder, "a") == unit(vector(folder, "m a", prompt=""))


def with_external_data(folder):
    network, options = folder / "model.onnx", {"location": "model.onnx_data", "size_threshold": 0}
    onnx.save(onnx.load(network), network, save_as_external_data=True, **options)


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: describe(folder, pooling_mode_cls_token=True),
        lambda folder: describe(folder, pooling_mode="max"),
        lambda folder: describe(folder, pooling_mode="mean", include_prompt=False),
        lambda folder: describe(folder, "Dense"),
        with_external_data,
    ],
)
def test_what_onnx_would_get_wrong_needs_the_library(change, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: name != "sentence_transformers")
    write_tiny_encoder(tmp_path)
    change(tmp_path)
    with pytest.raises(TermKernelError, match=r'pip install "\.\[transformers\]"'):
        vector(tmp_path, "a")


def test_batches_change_no_vector(tmp_path):
    write_tiny_encoder(tmp_path, batch=None)
    texts = [" ".join("abc"[: number % 3 + 1] * (number % 5)) for number in range(700)]
    encoder = Encoder(str(tmp_path), 16)
    alone = [next(encoder.encode([text])) for text in texts]
    assert np.array_equal(list(encoder.encode(texts, threads=2)), alone, equal_nan=True)


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    write_tiny_encoder(tmp_path)
    home = tmp_path / "home"
    home.mkdir()
    program = (
        "from termkernel.features.encoders.encoder import Encoder\n"
        f"next(Encoder({str(tmp_path)!r}, 16).encode(['a b']))"
    )
    kept = {key: value for key, value in os.environ.items() if not key.startswith(("ORT", "XDG"))}
    subprocess.run([sys.executable, "-c", program], env=kept | {"HOME": str(home)}, check=True)
    assert not list(home.rglob(".onnxruntime"))


def test_the_store_encodes_each_text_once(tmp_path):
    encoded = []

    def encode(texts):
        encoded.extend(texts)
        return np.array([[len(text)] for text in texts], np.float32)

    assert embed_through_store(["a", "bb", "a"], tmp_path, encode).ravel().tolist() == [1, 2, 1]
    assert embed_through_store(["ccc", "bb"], tmp_path, encode).ravel().tolist() == [3, 2]
    assert sorted(encoded) == ["a", "bb", "ccc"]


def test_a_folder_without_an_encoder_is_explained(tmp_path):
    with pytest.raises(TermKernelError, match=r"must hold tokenizer\.json"):
        find_encoder(str(tmp_path))


def test_without_the_extra_the_install_command_is_given(monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    with pytest.raises(TermKernelError, match=r'pip install "\.\[embed\]"'):
        TermKernelClassifier("EMBED").fit(["a", "b"], ["x", "y"])


@pytest.mark.slow
def test_the_real_encoder_knows_words_that_training_never_saw(tmp_path):
    texts = ["my dog barks", "the cat purrs", "shares fell sharply", "the bank raised its rates"]
    TermKernelClassifier("EMBED").fit(texts, ["pets", "pets", "money", "money"]).save(
        tmp_path / "m"
    )
    assert TermKernelClassifier.load(tmp_path / "m").predict(["a puppy", "loans"]).tolist() == [
        "pets",
        "money",
    ]


@pytest.mark.slow
def test_the_real_encoder_is_trusted_with_english_alone():
    texts = ["my parcel has not arrived, and nobody answers", "包裹还没到，也没有人接电话"]
    encoder = Encoder("Xenova/all-MiniLM-L6-v2", 128)
    english, chinese = map(encoder.familiarity, texts)
    assert chinese < 0.55 < 0.85 < english
    texts += ["one two three", "red green blue"]
    assert np.array_equal(list(encoder.encode(texts)), [next(encoder.encode([t])) for t in texts])
