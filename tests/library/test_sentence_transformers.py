"""Vectors against sentence-transformers' own. These need the extra "transformers"."""

import string

import numpy as np
import pytest

from termkernel import TermKernelError, TextClassifier
from termkernel.views.encoder import Encoder

library = pytest.importorskip("sentence_transformers")
pytestmark = pytest.mark.slow
TEXTS = ["My parcel is late.", "charged twice", "a " * 300, "Größe falsch"]


def assert_agree(model, oracle, **options):
    ours = np.array(list(Encoder(str(model), 32).encode(TEXTS)))[:, :-1]
    oracle = library.SentenceTransformer(str(oracle))
    oracle.max_seq_length = 32
    theirs = oracle.encode(TEXTS, normalize_embeddings=True, **options)
    assert ours == pytest.approx(theirs, abs=1e-5)


def small_model(folder, pooling, dense=False, **options):
    from sentence_transformers import models
    from transformers import BertConfig, BertModel, BertTokenizerFast

    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    BertTokenizerFast(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    modules = [models.Transformer(str(folder)), models.Pooling(16, pooling)]
    modules += [models.Dense(16, 8)] * dense
    library.SentenceTransformer(modules=modules, **options).save(str(folder / "model"))
    return folder / "model"


def test_the_default_on_onnx():
    assert_agree("Xenova/all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2")


def test_e5_gets_its_prompt():
    assert_agree("intfloat/e5-small-v2", "intfloat/e5-small-v2", prompt="query: ")


@pytest.mark.parametrize(
    "options",
    [
        {"pooling": "cls"},
        {"pooling": "mean", "dense": True},
        {"pooling": "max", "prompts": {"own": "topic: "}, "default_prompt_name": "own"},
    ],
)
def test_models_of_our_own_making(options, tmp_path):
    assert_agree(*[small_model(tmp_path, **options)] * 2)


def test_a_saved_model_finds_its_encoder_and_notices_a_change(tmp_path):
    config = {"encoder": {"model": str(small_model(tmp_path, "cls"))}}
    model = TextClassifier("EMBED", config).fit(TEXTS, list("abab"))
    model.save(tmp_path / "m")
    loaded = TextClassifier.load(tmp_path / "m")
    assert loaded.decision_function(TEXTS) == pytest.approx(model.decision_function(TEXTS))
    small_model(tmp_path, "cls")  # with other random weights
    with pytest.raises(TermKernelError, match="has changed since training"):
        TextClassifier.load(tmp_path / "m")
