"""Vectors against sentence-transformers' own. These need the extra "transformers"."""

import string

import numpy as np
import pytest

from internals import Encoder
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.features.encoders.hub import MPNET
from termkernel.features.encoders.language import CANDIDATES

library = pytest.importorskip("sentence_transformers")
pytestmark = pytest.mark.slow
TEXTS = [
    "My parcel is late.",
    "a " * 300,
    "Größe falsch, und die Lieferung kam spät. " * 40,
    "",
    "  spaces\taround \n",
    "Order №5 包裹还没到 배송이 늦어요 طلبي متأخر заказ 👍 ＡＢＣ",
]


def assert_agree(model, oracle, inner_layers=False, **options):
    encoder = Encoder(str(model), 128, inner_layers=inner_layers, precision="float32")
    ours = np.array(list(encoder.encode(TEXTS)))
    oracle = library.SentenceTransformer(str(oracle))
    oracle.max_seq_length = 128
    theirs = oracle.encode(TEXTS, normalize_embeddings=True, **options)
    assert ours[:, encoder.columns("output", ours.shape[1])] == pytest.approx(theirs, abs=1e-5)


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


@pytest.mark.parametrize("model", [*CANDIDATES, MPNET])
def test_our_graphs_of_the_pinned_encoders(model):
    assert_agree(model, model, inner_layers=True, prompt="query: " if "e5" in model else "")


@pytest.mark.parametrize(
    "options",
    [
        {"pooling": "mean"},
        {"pooling": "cls"},
        {"pooling": "mean", "dense": True},
        {"pooling": "max", "prompts": {"own": "topic: "}, "default_prompt_name": "own"},
    ],
)
def test_models_of_our_own_making(options, tmp_path):
    assert_agree(*[small_model(tmp_path, **options)] * 2)


def test_a_saved_model_finds_its_encoder_and_notices_a_change(tmp_path):
    config = {"encoder": {"models": [str(small_model(tmp_path, "cls"))]}}
    model = TermKernelClassifier("EMBED", config).fit(TEXTS, list("ababab"))
    model.save(tmp_path / "m")
    loaded = TermKernelClassifier.load(tmp_path / "m")
    assert loaded.decision_function(TEXTS) == pytest.approx(model.decision_function(TEXTS))
    small_model(tmp_path, "cls")  # with other random weights
    with pytest.raises(TermKernelError, match="has changed since training"):
        TermKernelClassifier.load(tmp_path / "m")
