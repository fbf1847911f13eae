"""A sentence encoder that needs no download: a fixed random vector for each letter."""

import json
import string

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

VOCABULARY = [
    "[UNK]",
    *string.ascii_lowercase,
    *(f"##{letter}" for letter in string.ascii_lowercase),
]


def write_tiny_encoder(folder, seed=0, batch=1, positions=False):
    """Return the table of token vectors."""
    folder.mkdir(exist_ok=True)
    table = np.random.default_rng(seed).normal(size=(len(VOCABULARY), 16)).astype(np.float32)
    inputs = ["input_ids", "position_ids"][: 1 + positions]
    nodes = [helper.make_node("Gather", ["table", name], [f"{name}_rows"]) for name in inputs]
    nodes.append(helper.make_node("Sum", [f"{name}_rows" for name in inputs], ["tokens"]))
    graph = helper.make_graph(
        nodes,
        "letters",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [batch, None]) for name in inputs],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [batch, None, 16])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, folder / "model.onnx")
    plain = {"normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "Whitespace"}}
    write_tokeniser(folder, VOCABULARY, **plain)
    describe(folder)
    return table


def write_tokeniser(folder, tokens, **stages):
    model = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {token: number for number, token in enumerate(tokens)},
    }
    tokeniser = {"version": "1.0", "added_tokens": [], **stages, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokeniser))


def describe(folder, *more_modules, **pooling):
    """Say how to pool, as sentence-transformers does."""
    modules = ["Transformer", "Pooling", *more_modules]
    listed = [{"type": f"sentence_transformers.models.{m}", "path": f"1_{m}"} for m in modules]
    (folder / "modules.json").write_text(json.dumps(listed))
    (folder / "1_Pooling").mkdir(exist_ok=True)
    pooling = pooling or {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))
