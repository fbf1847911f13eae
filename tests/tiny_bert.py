"""BERT networks that need no download, with random weights, and BERT written out in NumPy."""

import json
import math
import re
import string

import numpy as np
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from project import CHECKOUT
from termkernel.features.encoders import hub
from tiny_encoder import describe, write_tokeniser

MARKS = ["[UNK]", "[CLS]", "[SEP]"]
LETTERS = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
ENGLISH = re.findall("[a-z]{2,}", (CHECKOUT / "examples" / "tickets.csv").read_text().lower())
CHINESE = list("我的包裹还没到丢了发票有错误收两次快递太慢")
WIDTH, HEADS, LAYERS, POSITIONS = 12, 3, 3, 40


def vocabulary(words=()):
    return [*MARKS, *LETTERS, "query", ":", *sorted({*ENGLISH, *words} - {"query"})]


def as_in_mpnet(name):
    name = re.sub(r"attention\.(?:self\.(.)\w+|(o)utput\.dense)", r"attention.attn.\1\2", name)
    return name.replace("attention.output.", "attention.")


def bucket(ahead):
    """Of a key that is so far ahead of its query, as in T5 (Raffel et al. 2020)."""
    distance = abs(ahead)
    far = min(8 + int(2 * math.log2(max(distance, 8) / 8)), 15)
    return min(distance, far) + 16 * (ahead > 0)


def write_tiny_bert(folder, seed=0, words=(), **config):
    """Return the weights."""
    folder.mkdir(parents=True, exist_ok=True)
    tokens = vocabulary(words)
    shapes = {
        "embeddings.word_embeddings.weight": (len(tokens), WIDTH),
        "embeddings.position_embeddings.weight": (POSITIONS, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    parts = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in range(LAYERS):
        square = ["self.query", "self.key", "self.value", "output.dense"]
        own = {f"attention.{name}": (WIDTH, WIDTH) for name in square}
        own |= {"intermediate.dense": (20, WIDTH), "output.dense": (WIDTH, 20)}
        own |= {"attention.output.LayerNorm": (WIDTH,), "output.LayerNorm": (WIDTH,)}
        parts |= {f"encoder.layer.{layer}.{name}": shape for name, shape in own.items()}
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng = np.random.default_rng(seed)
    weights = {name: rng.normal(0, 0.2, shape).astype("f4") for name, shape in shapes.items()}
    weights["embeddings.word_embeddings.weight"] *= 5
    for name in weights:
        if name.endswith("LayerNorm.weight"):
            weights[name] += 1
    stored = weights
    if config.get("model_type") == "mpnet":
        weights["encoder.relative_attention_bias.weight"] = rng.normal(size=(32, HEADS)).astype(
            "f4"
        )
        del weights["embeddings.token_type_embeddings.weight"]
        stored = {as_in_mpnet(name): weight for name, weight in weights.items()}
    save_file(stored, folder / "model.safetensors")

    sizes = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
    config = {"model_type": "bert", "max_position_embeddings": POSITIONS, **sizes, **config}
    (folder / "config.json").write_text(json.dumps(config))
    cleaning = dict.fromkeys(["clean_text", "handle_chinese_chars", "lowercase"], True)
    write_tokeniser(
        folder,
        tokens,
        normalizer={"type": "BertNormalizer", "strip_accents": None, **cleaning},
        pre_tokenizer={"type": "BertPreTokenizer"},
        post_processor={"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    )
    describe(folder)
    return weights


def write_stand_ins(folder):
    """For the encoders of AUTO-MAX and AUTO-LARGE, in a folder for TERMKERNEL_ENCODERS."""
    write_tiny_bert(folder / hub.MINILM, seed=1)
    write_tiny_bert(folder / hub.E5, seed=2)
    write_tiny_bert(folder / hub.MULTILINGUAL, seed=3, words=CHINESE)
    write_tiny_bert(folder / hub.MPNET, seed=4, model_type="mpnet")


def layer_states(weights, tokens):
    """Each layer's vectors of the tokens, by the formulas of Vaswani et al. and Devlin et al."""

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T.astype(float) + weights[f"{name}.bias"]

    def norm(x, name):
        standard = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][[vocabulary().index(t) for t in tokens]]
    places = np.arange(len(tokens))
    if (by_bucket := weights.get("encoder.relative_attention_bias.weight")) is None:
        x = x + weights["embeddings.position_embeddings.weight"][places]
        x = x + weights["embeddings.token_type_embeddings.weight"][0]
        biases = np.zeros(HEADS)
    else:  # MPNet
        x = x + weights["embeddings.position_embeddings.weight"][places + 2]
        biases = by_bucket.T[:, [[bucket(key - query) for key in places] for query in places]]
    x = norm(x, "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        split = [
            np.hsplit(linear(x, f"{layer}.attention.self.{name}"), HEADS)
            for name in ("query", "key", "value")
        ]
        heads = [
            softmax(q @ k.T / np.sqrt(WIDTH / HEADS) + bias, axis=1) @ v
            for q, k, v, bias in zip(*split, biases, strict=True)
        ]
        attended = linear(np.hstack(heads), f"{layer}.attention.output.dense")
        x = norm(x + attended, f"{layer}.attention.output")
        wide = linear(x, f"{layer}.intermediate.dense")
        gelu = wide * (1 + erf(wide / np.sqrt(2))) / 2
        x = norm(x + linear(gelu, f"{layer}.output.dense"), f"{layer}.output")
        yield x
