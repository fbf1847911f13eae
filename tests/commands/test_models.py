"""The model and its file."""

import json
import shutil
import zipfile
from functools import reduce
from operator import getitem

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from internals import catalogue
from project import CHECKOUT, read_csv
from termkernel import TermKernelClassifier, TermKernelError
from tiny_encoder import write_tiny_encoder

TICKETS = read_csv(CHECKOUT / "examples" / "tickets.csv")
TEXTS, QUEUES = [row["body"] for row in TICKETS], [row["queue"] for row in TICKETS]
STORED = CHECKOUT / "tests" / "models"


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize("method", catalogue())
@pytest.mark.parametrize("multi_label", [False, True])
def test_a_reloaded_model_decides_as_before(method, multi_label, tmp_path):
    write_tiny_encoder(tmp_path / "encoder")
    config = {
        "encoder": {"models": [str(tmp_path / "encoder")], "replace_auto": False},
        "tokeniser": {"stemmer": "english"},
    }
    labels = [
        [queue, "long"] if len(text) > 45 else [queue]
        for text, queue in zip(TEXTS, QUEUES, strict=True)
    ]
    model = TermKernelClassifier(method, config).fit(
        TEXTS[:60], (labels if multi_label else QUEUES)[:60], unlabelled=TEXTS[60:90]
    )
    model.save(tmp_path / "model")
    (tmp_path / "encoder").rename(tmp_path / "gone")

    loaded, new = (
        TermKernelClassifier.load(tmp_path / "model", threads=2),
        [*TEXTS[90:], "", "unheard"],
    )
    assert np.array_equal(loaded.decision_function(new), model.decision_function(new))
    assert loaded.predict(new).tolist() == model.predict(new).tolist()
    assert len({str(label) for label in loaded.predict(new)}) > 1
    assert loaded.predict([]).tolist() == []


@pytest.mark.parametrize("kind", ["kernel", "linear"])
def test_files_of_the_first_format_open(kind):
    expected = json.loads((STORED / "v1.json").read_text())
    model = TermKernelClassifier.load(STORED / f"v1-{kind}.model")
    assert model.classes_.tolist() == expected["classes"]
    assert model.decision_function(expected["texts"]) == pytest.approx(
        np.diff(expected[kind]).ravel() / 2, abs=1e-5
    )


def test_the_default_is_as_accurate_as_tfidf_with_a_linear_svm():
    texts, queues = np.array(TEXTS, object), np.array(QUEUES)
    correct = np.zeros(2)
    for train, test in RepeatedStratifiedKFold(n_repeats=2, random_state=0).split(texts, queues):
        models = TermKernelClassifier(), make_pipeline(TfidfVectorizer(), LinearSVC())
        guesses = [model.fit(texts[train], queues[train]).predict(texts[test]) for model in models]
        correct += (guesses == queues[test]).sum(axis=1)
    assert correct[0] >= correct[1]


@pytest.fixture(params=["AUTO-EMBED", "LINEAR"])
def fresh(request, tmp_path):
    write_tiny_encoder(tmp_path / "encoder")
    config = {
        "encoder": {"models": [str(tmp_path / "encoder")], "replace_auto": False},
        "tokeniser": {"stemmer": "english"},
    }
    TermKernelClassifier(request.param, config).fit(TEXTS[:30], QUEUES[:30]).save(
        tmp_path / "fresh"
    )
    return tmp_path / "fresh"


def header_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("header.json"))


def places(node, *path):
    for key, item in node.items() if isinstance(node, dict) else enumerate(node):
        yield (*path, key), item
        if isinstance(item, dict | list):
            yield from places(item, *path, key)


def test_the_file_holds_no_pickle(fresh):
    with np.load(fresh, allow_pickle=False) as arrays:
        kinds = {arrays[name].dtype.kind for name in arrays if name != "header.json"}
    assert set("f") <= kinds <= set("iuf")


def test_the_schema_names_every_key_and_each_format_has_frozen_files(fresh):
    schema = (CHECKOUT / "schemas" / "model-file.md").read_text()
    keys = {path[-1] for path, _ in places(header_of(fresh)) if "expected" not in path[:-1]}
    keys = {key for key in keys if isinstance(key, str)}
    keys -= header_of(fresh)["model"]["mix"].keys()
    assert [key for key in keys if f"`{key}`" not in schema and f'"{key}"' not in schema] == []
    frozen = CHECKOUT.glob("tests/released/v*/terms.model")
    versions = {header_of(path)["format_version"] for path in frozen}
    assert versions >= set(range(1, header_of(fresh)["format_version"] + 1))


@pytest.mark.slow
def test_any_array_of_another_size_is_damage(fresh, tmp_path):
    with np.load(fresh) as stored:
        arrays = {name: stored[name] for name in stored if name != "header.json"}
    np.savez(tmp_path / "arrays.npz", **arrays)
    for path, name in places(header_of(fresh)):
        is_a_set = path[-3:-1] in [("assurance", "terms"), ("likeness", "boilerplate")]
        is_a_set |= path[-2:-1] == ("doubted",)
        is_like_the_first = "models" in path[:-1] and path[path.index("models") + 1] > 0
        if path[-1] == "array" and arrays[name].size and not (is_a_set or is_like_the_first):
            header = header_of(fresh)
            reference = reduce(getitem, path[:-1], header)
            cut, reference["array"] = arrays[name][..., :-1], "cut"
            shutil.copy(tmp_path / "arrays.npz", tmp_path / "m.npz")
            with zipfile.ZipFile(tmp_path / "m.npz", "a") as archive:
                with archive.open("cut.npy", "w") as member:
                    np.save(member, cut)
                archive.writestr("header.json", json.dumps(header))
            with pytest.raises(TermKernelError, match="damaged"):
                TermKernelClassifier.load(tmp_path / "m.npz")


def rewritten(target, old, new):
    with (
        zipfile.ZipFile(STORED / "v1-kernel.model") as source,
        zipfile.ZipFile(target, "w") as copy,
    ):
        for name in source.namelist():
            content = source.read(name)
            copy.writestr(name, content.replace(old, new) if name == "header.json" else content)
    return target


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    with pytest.raises(TermKernelError, match=r"format version 99.*upgrade"):
        TermKernelClassifier.load(
            rewritten(tmp_path / "m", b'"format_version": 1', b'"format_version": 99')
        )


def test_a_file_cannot_name_other_classes(tmp_path):
    with pytest.raises(TermKernelError, match="damaged"):
        TermKernelClassifier.load(rewritten(tmp_path / "m", b'"Tokeniser"', b'"Popen"'))


@pytest.mark.parametrize("seed", range(40))
def test_damage_is_refused_or_harmless(seed, tmp_path):
    original = STORED / "v1-kernel.model"
    content, rng = bytearray(original.read_bytes()), np.random.default_rng(seed)
    place = rng.integers(len(content))
    content[place] ^= 0xFF
    (tmp_path / "m").write_bytes(content if seed % 4 else content[:place])
    try:
        decisions = TermKernelClassifier.load(tmp_path / "m").decision_function(TEXTS[:5])
    except TermKernelError as error:
        assert "is damaged" in str(error)  # noqa: PT017
    else:
        assert np.array_equal(
            decisions, TermKernelClassifier.load(original).decision_function(TEXTS[:5])
        )


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("one text", ["a"], "a list of texts"),
        (["a", "b"], ["x"], "2 texts.* 1 label"),
        (["a", "b"], ["x", "x"], "only one class"),
        (["a", "b"], ["x", None], "only one class"),
        (["a", "b"], ["x", " "], "only one class"),
        (["a", "b"], pd.Series(["x", pd.NA], dtype="string"), "only one class"),
        (["a", "b"], [["x"], ["y", ""]], "missing.* text 1"),
        ([], [], "only one class"),
        (["-", "..."], ["x", "y"], "no terms"),
    ],
)
def test_bad_training_data_is_named(texts, labels, message):
    with pytest.raises(TermKernelError, match=message):
        TermKernelClassifier().fit(texts, labels)


@pytest.mark.parametrize("key", [b"categories", b"marking_words"])
def test_a_header_that_disagrees_with_the_arrays_is_damage(key, tmp_path):
    path = rewritten(tmp_path / "m", b'"%s": [' % key, b'"%s": ["one more", ' % key)
    with pytest.raises(TermKernelError, match="damaged"):
        TermKernelClassifier.load(path)
