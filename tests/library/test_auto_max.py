"""Several encoders to a method, and AUTO-MAX's choice of them."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from command_line import command
from internals import Encoder, define_method, load_settings
from messages import says
from project import CHECKOUT, checked, environment, termkernel
from termkernel import TermKernelClassifier, TermKernelError, explain
from termkernel.features.encoder_choice import settle_encoders
from termkernel.features.encoders import hub
from termkernel.features.encoders.language import ENGLISH, suited_encoders
from termkernel.io.arrays import read_tree
from termkernel.methods.describing import describe
from termkernel.progress import announce
from tiny_bert import write_tiny_bert
from tiny_encoder import write_tiny_encoder

FILE = CHECKOUT / "examples" / "tickets.csv"
TICKETS = pd.read_csv(FILE)
TEXTS = TICKETS.body.tolist()
CHINESE = ["我的包裹还没到", "快递太慢", "包裹丢了", "发票有错误", "收了两次发票", "我的发票丢了"]
# The same sentence, written for this test, in each script of the SIB corpora.
SENTENCES = {
    "English": "The government announced new rules for hospitals and schools last week.",
    "German": "Die Regierung hat vergangene Woche neue Regeln für Krankenhäuser angekündigt.",
    "Russian": "На прошлой неделе правительство объявило новые правила для больниц и школ.",
    "Arabic": "أعلنت الحكومة الأسبوع الماضي قواعد جديدة للمستشفيات والمدارس.",
    "Hindi": "सरकार ने पिछले हफ्ते अस्पतालों और स्कूलों के लिए नए नियमों की घोषणा की।",
    "Chinese": "政府上周宣布了针对医院和学校的新规定。",
    "Korean": "정부는 지난주 병원과 학교를 위한 새로운 규칙을 발표했다.",
}


@pytest.fixture(autouse=True)
def _nothing_announced_yet():
    announce.cache_clear()


def encoder_weights(method="AUTO-MAX", texts=TEXTS, **config):
    """By encoder and part."""
    settled = settle_encoders(define_method(method, load_settings(config)), texts)
    assert sum(view.kernel_weight for view in settled.views) == pytest.approx(1)
    return {
        (view.options.encoder.model, view.options.part): round(view.kernel_weight, 3)
        for view in settled.views
        if view.is_pretrained
    }


def models_of(*arguments, **config):
    return list(dict.fromkeys(model for model, _ in encoder_weights(*arguments, **config)))


@pytest.mark.usefixtures("stand_ins")
class TestTheChoice:
    def test_english_texts_get_two_encoders_which_divide_each_share(self, capsys):
        shares = {"output": 0.31, "inner": 0.04, "opening": 0.05}
        assert encoder_weights() == {(m, part): w for m in ENGLISH for part, w in shares.items()}
        said = "reads with all-MiniLM-L6-v2 and e5-small-v2, since the texts are in English"
        assert said in capsys.readouterr().err

    def test_other_and_mixed_texts_get_the_multilingual_one(self, capsys):
        assert models_of(texts=CHINESE) == [hub.MULTILINGUAL]
        assert says(capsys.readouterr().err, "L12-v2", "100%", "not in English")
        assert hub.MULTILINGUAL in models_of(texts=[*TEXTS[:24], *CHINESE])
        assert "about 20% of the texts" in capsys.readouterr().err

    def test_kana_alone_are_not_english(self):
        assert suited_encoders(["こんにちは", "ありがとう"]).models == (hub.MULTILINGUAL,)

    @pytest.mark.parametrize(
        "texts", [[*TEXTS, *CHINESE], ["12", "", "🙂"], ["@zx_q #qqzz http://x.yz/q my parcel"]]
    )
    def test_strays_numbers_and_tags_are_no_other_language(self, texts):
        assert suited_encoders(texts).models == ENGLISH

    def test_an_encoder_that_does_not_know_the_script_is_all_but_off(self):
        texts = ["ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ", "ᏣᎳᎩ ᎠᏰᎵ", "ᎣᏏᏲ ᏩᏙ", "ᎣᏏᏲ ᏙᎯᏧ"]
        model = TermKernelClassifier("AUTO-MAX").fit(texts, list("aabb"))
        assert explain(model).attrs["kernel_weights"]["meaning"] < 0.01

    def test_the_setting_can_leave_it_its_own_choice(self):
        encoder = {"models": ["mine"], "replace_auto": False, "prompt": "topic: ", "max_tokens": 20}
        config = {"encoder": encoder}
        assert models_of("AUTO-EMBED", **config) == ["mine"]
        assert models_of(**config) == list(ENGLISH)
        (asked,) = define_method("AUTO-MAX", load_settings(config)).encoders
        assert (asked.prompt, asked.max_tokens) == ("auto", 20)


@pytest.mark.parametrize(
    ("of_view", "of_definition", "usual", "asked"),
    [
        (None, None, {}, [("u", "cls", 20)]),
        ({"max_tokens": 9}, None, {}, [("u", "cls", 9)]),
        ("v", "d", {"models": ["a"], "replace_auto": True}, [("v", "auto", 20)]),
        (None, "d", {"models": ["a"], "replace_auto": True}, [("d", "auto", 20)]),
        ("auto", "d", {}, [("d", "auto", 20)]),
        ("auto", {"max_tokens": 9}, {}, [("auto", "auto", 9)]),
        (
            {"models": "auto"},
            None,
            {"models": [*"aba"], "replace_auto": True},
            [("a", "cls", 20), ("b", "cls", 20)],
        ),
    ],
)
def test_whose_encoder_counts(of_view, of_definition, usual, asked):
    definition = {"views": [{"view": "embedding", "encoder": of_view}], "encoder": of_definition}
    usual = {"models": ["u"], "replace_auto": False, "pooling": "cls", "max_tokens": 20, **usual}
    method = define_method("X", load_settings({"definitions": {"X": definition}, "encoder": usual}))
    encoders = [view.options.encoder for view in method.views]
    assert [(each.model, each.pooling, each.max_tokens) for each in encoders] == asked


def test_a_report_tells_the_methods_apart_by_their_encoders():
    def described(method, **encoder):
        return describe(define_method(method, load_settings({"encoder": encoder})), chooses=False)

    assert says(described("AUTO-MAX"), "encoders", "language")
    assert says(described("AUTO-MAX", models=["x/a", "b"]), "encoders", "a and b")
    assert "encoders" not in described("AUTO-EMBED")


def test_a_sweep_changes_the_encoder_of_every_view():
    sweep = {"encoder": ["a", "b"]}
    settings = load_settings({"definitions": {"X": {"base": "AUTO-MAX", "sweep": sweep}}})
    assert [each.model for each in define_method("X+encoder=b", settings).encoders] == ["b"]
    with pytest.raises(TermKernelError, match=r"encoder needs.* embedding"):
        define_method("T", load_settings({"definitions": {"T": {"encoder": "a"}}}))


def test_a_copy_stands_only_for_its_own_name_and_for_a_moved_folder(tmp_path, monkeypatch):
    write_tiny_bert(folder := tmp_path / "here" / "mine")
    model = TermKernelClassifier("AUTO-MAX", {"encoder": {"models": [str(folder)]}})
    model.fit(TEXTS[:20], TICKETS.queue[:20]).save(tmp_path / "model")
    texts = ["half an emoji \ud83d", ""]
    decisions = model.decision_function(texts)
    folder.parent.rename(tmp_path / "there")
    monkeypatch.setenv(hub.COPIES, str(tmp_path / "there"))
    assert hub.own_folder("owner/mine") is None
    loaded = TermKernelClassifier.load(tmp_path / "model")
    assert np.array_equal(loaded.decision_function(texts), decisions)


@pytest.mark.slow
def test_run_takes_the_flag_and_needs_only_the_chosen_copy(tmp_path, stand_ins, monkeypatch):
    write_tiny_bert(tmp_path / "mine")
    dry_run = ["run", FILE, "-n", "--sizes", "20", "--encoder", "mine"]
    assert "fetch_encoder" in termkernel(tmp_path, *dry_run).stdout
    assert "fetch_encoder" not in termkernel(tmp_path, *dry_run, "--methods", "T").stdout

    shutil.copytree(stand_ins, tmp_path / "copies")
    (tmp_path / "copies" / hub.E5 / "model.safetensors").unlink()
    monkeypatch.setenv(hub.COPIES, "copies")
    table = pd.DataFrame({"text": [a + b for a in CHINESE for b in CHINESE], "label": [*"ab"] * 18})
    table.to_csv(tmp_path / "zh.csv", index=False)
    words = "run zh.csv evaluate_all --methods AUTO-MAX --sizes 10 --repeats 1"
    assert "not in English" in termkernel(tmp_path, *words.split()).stderr


def test_each_view_may_name_its_own_encoder(tmp_path):
    for seed, name in enumerate("ab"):
        write_tiny_bert(tmp_path / name, seed)
    views = [
        {"view": "embedding", "encoder": str(tmp_path / "a")},
        {"view": "embedding", "encoder": {"models": [str(tmp_path / "b")], "max_tokens": 8}},
    ]
    model = TermKernelClassifier("X", {"definitions": {"X": {"views": views}}})
    model.fit(TEXTS[:30], TICKETS.queue[:30]).save(tmp_path / "model")
    blocks = read_tree(tmp_path / "model")["model"]["machine"]["blocks"]
    for block, name, max_tokens in zip(blocks, "ab", (128, 8), strict=True):
        vectors = np.array(list(Encoder(str(tmp_path / name), max_tokens).encode(TEXTS[:30])))
        assert (vectors[:, :-1] @ block["support"].T).max(axis=0) == pytest.approx(1, abs=1e-6)


def test_the_labels_choose_among_the_encoders(tmp_path):
    write_tiny_encoder(tmp_path / "letters")
    write_tiny_bert(tmp_path / "words")
    encoders = [str(tmp_path / name) for name in ("letters", "words")]
    views = [{"view": "embedding", "centre": True, "encoder": each} for each in encoders]
    model = TermKernelClassifier("X", {"definitions": {"X": {"learner": "auto", "views": views}}})
    for teacher in encoders:
        # Both vocabularies know words of one letter, so that neither starts with more trust.
        texts = [" ".join(row) for row in np.random.default_rng(0).choice([*"abcdefgh"], (200, 6))]
        first = np.array(list(Encoder(teacher, 128).encode(texts)))[:, 0]
        weights = explain(model.fit(texts, first > np.median(first))).attrs["kernel_weights"]
        assert weights[f"meaning by {Path(teacher).name}"] > 0.55


def test_an_encoder_without_inner_layers_still_serves(tmp_path, capsys):
    write_tiny_encoder(tmp_path)
    weights = encoder_weights(encoder={"models": [str(tmp_path)]})
    assert weights == {(str(tmp_path), "output"): round(0.62 / 0.82, 3)}
    assert "AUTO-MAX does without its inner layers" in capsys.readouterr().err
    only_inner = {"X": {"views": [{"view": "embedding", "part": "inner"}]}}
    with pytest.raises(TermKernelError, match="X reads only inner layers"):
        encoder_weights("X", encoder={"models": [str(tmp_path)]}, definitions=only_inner)


def test_the_flag_names_encoders_for_each_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate("ab"):
        write_tiny_bert(tmp_path / name, seed)
    said = command("fit --encoder a --encoder b -o model", FILE).stdout
    assert "Trained AUTO-MAX" in said
    assert "meaning by a (" in said
    assert "meaning by b (" in said
    assert f"not hold the encoders {tmp_path / 'a'} and {tmp_path / 'b'}." in said
    assert hub.COPIES not in said  # that advice comes once, with a download
    assert "by b (" in command("fit --method AUTO-EMBED --encoder a --encoder b -o m", FILE).stdout
    for line in ("fit", "suggest", "check"):
        with pytest.raises(TermKernelError, match=r"AUTO.* not use --encoder"):
            command(f"{line} --method AUTO --encoder a -o out.csv", FILE)
    (tmp_path / "b" / "modules.json").unlink()
    with pytest.raises(TermKernelError, match="The encoder b must hold"):
        command("check --encoder b -o out.csv", FILE)


def test_a_model_names_its_encoders_and_notices_when_they_differ(tmp_path, stand_ins, monkeypatch):
    model = TermKernelClassifier("AUTO-MAX").fit(TEXTS[:60], TICKETS.queue[:60])
    model.save(tmp_path / "model")
    views = read_tree(tmp_path / "model")["model"]["views"]
    assert {view.get("model") for view in views} == {None, *ENGLISH}
    assert not any("network" in view for view in views)

    shutil.copytree(stand_ins, tmp_path / "there")
    monkeypatch.setenv(hub.COPIES, str(tmp_path / "there"))
    loaded = TermKernelClassifier.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(TEXTS), model.predict_proba(TEXTS))
    write_tiny_bert(tmp_path / "there" / hub.E5, seed=9)
    with pytest.raises(TermKernelError, match="e5-small-v2 has changed since training"):
        TermKernelClassifier.load(tmp_path / "model")


@pytest.mark.slow
@pytest.mark.parametrize("language", SENTENCES)
def test_the_real_vocabularies_tell_each_language(language):
    text = SENTENCES[language]
    is_english = language == "English"
    assert suited_encoders([text]).models == (ENGLISH if is_english else (hub.MULTILINGUAL,))
    assert Encoder(hub.MULTILINGUAL, 128, inner_layers=True).familiarity(text) > 0.85
    assert (Encoder(hub.E5, 128, inner_layers=True).familiarity(text) > 0.85) == is_english


@pytest.mark.slow
def test_the_real_download_is_announced_with_its_size_and_pinned(tmp_path):
    call = f"find_encoder({hub.MINILM!r}, inner_layers=True)"
    program = f"from termkernel.features.encoders.files import find_encoder; {call}"
    variables = environment(HF_HUB_CACHE=str(tmp_path))
    first, second = (checked([sys.executable, "-c", program], tmp_path, variables) for _ in "12")
    assert f"Downloading {hub.MINILM} (91 MB)" in first.stderr
    assert hub.COPIES in first.stderr
    assert "Downloading" not in second.stderr
    assert [path.name for path in tmp_path.glob("*/snapshots/*")] == [hub.PINNED[hub.MINILM]]


@pytest.mark.slow
def test_the_real_encoders_work_offline_from_the_cache_and_without_pytorch():
    TermKernelClassifier("AUTO-MAX").fit(TEXTS[:20], TICKETS.queue[:20])
    program = """
import sys
from termkernel import TermKernelClassifier
texts = ["my dog barks", "the cat purrs", "shares fell sharply", "the bank raised its rates"]
model = TermKernelClassifier("AUTO-MAX").fit(texts, ["pets", "pets", "money", "money"])
assert model.predict(["a puppy", "loans"]).tolist() == ["pets", "money"]
assert "torch" not in sys.modules
"""
    offline = environment(HF_HUB_OFFLINE="1")
    assert subprocess.run([sys.executable, "-c", program], env=offline).returncode == 0
