import numpy as np
import pytest

from termkernel import TextClassifier
from termkernel.errors import TermKernelError
from termkernel.experiment.embeddings import embed_through_store
from termkernel.views import encoder_files
from termkernel.views.embedding import Encoder
from termkernel.views.encoder_files import find_encoder
from tiny_encoder import VOCABULARY, write_tiny_encoder


def test_an_embedding_is_the_unit_mean_of_the_first_tokens(tmp_path):
    table = write_tiny_encoder(tmp_path)
    encoder = Encoder(str(tmp_path), max_tokens=3)
    mean = table[[VOCABULARY.index(token) for token in ("a", "##b", "c")]].mean(axis=0)
    vectors = list(encoder.encode(["Ab c dropped", "", "z"], threads=2))
    assert vectors[0] == pytest.approx(mean / np.linalg.norm(mean), abs=1e-6)
    assert np.isfinite(vectors).all()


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
    monkeypatch.setattr(encoder_files, "find_spec", lambda name: None)
    with pytest.raises(TermKernelError, match=r'pip install "\.\[embed\]"'):
        TextClassifier("EMBED").fit(["a", "b"], ["x", "y"])


@pytest.mark.slow
def test_the_real_encoder_knows_words_that_training_never_saw(tmp_path):
    texts = ["my dog barks", "the cat purrs", "shares fell sharply", "the bank raised its rates"]
    TextClassifier("EMBED").fit(texts, ["pets", "pets", "money", "money"]).save(tmp_path / "m")
    assert TextClassifier.load(tmp_path / "m").predict(["a puppy", "loans"]) == ["pets", "money"]
