"""Products in 8 bits, and when an encoder does without them."""

import json
import platform
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file
from sklearn.metrics.pairwise import paired_cosine_distances

from internals import Encoder
from project import CHECKOUT
from termkernel.features.encoders import hub, precision
from termkernel.features.encoders.bert import integer_product, quantised
from termkernel.features.encoders.graph import Graph
from tiny_bert import layer_states, write_tiny_bert
from tiny_encoder import write_tiny_encoder

needs_8_bits = pytest.mark.skipif(not precision.suits_8_bits(), reason="the processor is unfit")
TEXTS = ["my parcel is lost", "the invoice is wrong", "parcel"]


def vectors(encoder):
    return np.array(list(encoder.encode_through_cache(TEXTS)))


@needs_8_bits
@pytest.mark.parametrize("after_gelu", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_a_product_errs_by_at_most_half_a_step_of_each_factor(seed, after_gelu):
    rng = np.random.default_rng(seed)
    count, inner, outer = rng.integers(2, 70, 3)
    rows = (rng.normal(size=(count, inner)) * 10 ** rng.uniform(-4, 4, (count, 1))).astype("f4")
    weight = (rng.normal(size=(outer, inner)) * 10 ** rng.uniform(-4, 4, (outer, 1))).astype("f4")
    rows[0] = weight[0] = 0
    rows = rows.clip(-0.17) if after_gelu else rows
    graph = Graph()
    product = integer_product(graph, quantised(graph, "rows", after_gelu), weight)
    [got] = graph.network("rows", rows.shape, [product]).session().run(None, {"rows": rows})

    row_step = (rows.max(axis=1) / 239).clip(0.17 / 16) if after_gelu else abs(rows).max(1) / 127
    weight_step = abs(weight).max(axis=1) / 127
    most = (abs(rows) + row_step[:, None] / 2) @ (abs(weight) + weight_step[:, None] / 2).T
    assert np.all(abs(got - rows @ weight.T) <= 1.001 * (most - abs(rows) @ abs(weight).T))


@needs_8_bits
def test_8_bits_are_the_default_and_come_close_to_the_formulas(tmp_path):
    *_, last = layer_states(write_tiny_bert(tmp_path), ["[CLS]", "my", "parcel", "[SEP]"])
    encoder = Encoder(str(tmp_path), 16)
    error = next(encoder.encode(["my parcel"]))[:-1] - last.sum(0) / np.linalg.norm(last.sum(0))
    assert encoder.record["precision"] == "int8"
    assert 1e-4 < np.linalg.norm(error) < 0.02


@needs_8_bits
def test_a_network_with_a_huge_activation_keeps_32_bits_unless_8_are_asked_for(tmp_path):
    weights = write_tiny_bert(tmp_path)
    for layer in range(3):  # one unit is always far on, and nothing reads it
        weights[f"encoder.layer.{layer}.intermediate.dense.bias"][0] = 1e4
        weights[f"encoder.layer.{layer}.output.dense.weight"] *= 5
        weights[f"encoder.layer.{layer}.output.dense.weight"][:, 0] = 0
    save_file(weights, tmp_path / "model.safetensors")
    assert Encoder(str(tmp_path), 16).record["precision"] == "float32"
    assert Encoder(str(tmp_path), 16, precision="int8").record["precision"] == "int8"


def test_an_export_runs_as_it_was_published(tmp_path):
    write_tiny_encoder(tmp_path)
    assert Encoder(str(tmp_path), 16, precision="int8").record["precision"] == "float32"


@needs_8_bits
def test_an_unfit_processor_takes_32_bits_and_none_of_the_cached_8(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMKERNEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TERMKERNEL_VECTOR_CACHE_MB", "1")
    write_tiny_bert(tmp_path)
    fitted = Encoder(str(tmp_path), 16)
    rounded = vectors(fitted)
    exact = list(Encoder(str(tmp_path), 16, precision="float32").encode(TEXTS))
    assert not np.array_equal(rounded, exact)

    monkeypatch.setattr(precision, "suits_8_bits", lambda: False)
    assert np.array_equal(vectors(Encoder.restore(fitted.record)), exact)
    assert Encoder(str(tmp_path), 16, precision="int8").record["precision"] == "float32"


@needs_8_bits
def test_a_processor_with_exact_but_slow_products_is_unfit(monkeypatch):
    monkeypatch.setattr(np, "show_config", lambda _: {"SIMD Extensions": {"baseline": ["X86_V2"]}})
    assert not precision.suits_8_bits.__wrapped__()


@pytest.mark.slow
@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("valgrind"), reason="needs valgrind on x86"
)
def test_a_processor_without_vnni_gets_the_vectors_of_32_bits(tmp_path):
    """Valgrind shows a program AVX2 and nothing newer."""
    write_tiny_bert(tmp_path)
    exact = Encoder(str(tmp_path), 16, precision="float32")
    program = f"""
from termkernel.features.encoders.encoder import Encoder
encoder = Encoder.restore({exact.record | {"precision": "int8"}})
print([each.tolist() for each in encoder.encode({TEXTS})])
"""
    words = ["valgrind", "--tool=none", sys.executable, "-c", program]
    there = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    assert np.allclose(there, list(exact.encode(TEXTS)), atol=1e-5)


@pytest.mark.slow
@needs_8_bits
@pytest.mark.parametrize("model", [hub.MINILM, hub.E5, hub.MULTILINGUAL])
def test_the_real_encoders_pass_the_trial_that_they_are_spared(model):
    def encoded(texts, asked, threads=1):
        encoder = Encoder(model, 128, inner_layers=True, precision=asked)
        return np.array([list(encoder.encode(some, threads)) for some in texts])[..., :-1]

    texts = list(pd.read_csv(CHECKOUT / "examples" / "tickets.csv").body[:40])
    [exact], [rounded] = encoded([texts], "float32"), encoded([texts], "auto", threads=2)
    centre = exact.mean(axis=0)
    cosines = 1 - paired_cosine_distances(exact - centre, rounded - centre)
    assert precision.LEAST_COSINE < cosines.mean() < 0.99999
    assert np.array_equal(encoded([[text] for text in texts], "auto")[:, 0], rounded)
