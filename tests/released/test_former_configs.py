"""A config in the spelling of an earlier release means what it did."""

import numpy as np
import pytest

from internals import complete, define_method, gather_settings, load_settings
from termkernel import TermKernelError
from termkernel.methods.definitions import check_definitions, sweep_of

pytestmark = pytest.mark.filterwarnings("ignore:params")

EXTRA = {"representation": "lsi", "dimensions": 4, "share": 0.3}
TOPICS = {"view": "lsi", "dimensions": 4, "share": 0.3}
USUAL = "Xenova/all-MiniLM-L6-v2"


def loaded(*layers):
    """Settings are loaded again whenever something is filled in, which must change nothing."""
    settings = load_settings(*layers)
    assert load_settings(settings.model_dump()) == settings
    return settings


def views_of(definition, name="X"):
    return define_method(name, loaded({"definitions": {name.split("+")[0]: definition}})).views


def models_of(name, settings):
    return [encoder.model for encoder in define_method(name, settings).encoders]


@pytest.mark.parametrize(
    ("former", "views"),
    [
        ({"representation": "lsi"}, [{"view": "lsi", "normalize": False}]),
        ({"representation": "Embedding", "normalize": True}, ["embedding"]),
        ({"base": "LSI", "form": "select"}, [{"view": "lsi", "normalize": False}]),
        ({"base": "LSI", "form": "product"}, ["lsi"]),
        ({"base": "LSI", "normalize": "auto"}, [{"view": "lsi", "normalize": False}]),
        ({"base": "LSI-sample", "representation": "tfidf"}, ["words"]),
        ({"base": "EMBED", "representation": "tf", "weighting": "rf"}, None),
        (
            {"base": "EW", "extra_kernels": [EXTRA]},
            [{"view": "words", "weighting": "entropy"}, TOPICS],
        ),
        (
            {"extra_kernels": [EXTRA | {"representation": "embedding", "fit_on": "pool"}]},
            ["words", {"view": "embedding", "share": 0.3}],
        ),
        ({"views": ["lsi"], "extra_kernels": []}, ["lsi"]),
    ],
)
def test_former_keys_give_the_views_that_they_did(former, views):
    def essence(view):
        return view.name, view.fit_on, view.normalize, view.kernel_weight, view.supervised

    expected = views_of({"views": views} if views else {"base": "RF"})
    assert list(map(essence, views_of(former))) == list(map(essence, expected))


def test_hybrid_is_changed_by_the_keys_that_it_had():
    (alone,) = views_of({"extra_kernels": [], "boost": 3}, "HYBRID")
    assert (alone.weighting.boost, alone.sigma_factor, alone.kernel_weight) == (3, 0.8, 1)
    repeated = {"representation": "lsi", "dimensions": 100, "fit_on": "pool"}
    assert views_of(repeated, "LSI") == views_of({}, "LSI")


def test_extra_kernels_are_still_refused_beside_views():
    with pytest.raises(TermKernelError, match="extra_kernels"):
        views_of({"base": "AUTO", "extra_kernels": [EXTRA]})


def test_a_former_file_goes_on_top_of_a_present_run():
    run = loaded({"definitions": {"X": {"extra_kernels": [EXTRA]}}, "encoder": {"model": "a"}})
    extras = [EXTRA | {"share": 0.5}]
    file = {"definitions": {"X": {"extra_kernels": extras}}, "encoder": {"model": "b"}}
    settings = loaded(run.model_dump(), file)
    assert [view.kernel_weight for view in define_method("X", settings).views] == [0.5, 0.5]
    assert models_of("EMBED", settings) == ["b"]


@pytest.mark.parametrize(
    ("start", "sweep", "name", "changes"),
    [
        ({}, {"representation": ["tf", "lsi"]}, "representation=lsi", {"base": "LSI"}),
        ({"base": "LSI"}, {"representation": ["tfidf"]}, "representation=tfidf", {}),
        ({}, {"learner": ["svm", "mix"]}, "learner=mix", {"learner": "auto"}),
        (
            {"extra_kernels": [EXTRA | {"dimensions": 9}]},
            {"lsi.dimensions": [4]},
            "lsi.dimensions=4",
            {"views": ["words", TOPICS]},
        ),
        (
            {},
            {"extra_kernels": [[], [EXTRA]]},
            "extra_kernels=representation-lsi-dimensions-4-share-0.3-",
            {"views": ["words", TOPICS]},
        ),
        (
            {"base": "AUTO-MAX"},
            {"encoder": {"model": ["a", "b"]}},
            "encoder.model=b",
            {"base": "AUTO-MAX", "encoder": "b"},
        ),
        ({"base": "AUTO"}, {"runaway_factor": np.arange(2)}, "runaway_factor=1", {"base": "AUTO"}),
        (
            {"base": "AUTO"},
            {"params.spread_powers": [[0.1, 0]]},
            "spread_powers=0.1-0",
            {"base": "AUTO", "params": {"spread_power": 0.1}},
        ),
    ],
)
def test_a_point_of_a_sweep_keeps_its_name_and_its_meaning(start, sweep, name, changes):
    settings = loaded({"definitions": {"X": start | {"sweep": sweep}, "Y": changes}})
    check_definitions(settings)
    name_of_point = list(sweep_of("X", settings).points)[-1]
    assert name_of_point.startswith(f"X+{name[:50]}")
    point, expected = (define_method(each, settings) for each in (name_of_point, "Y"))
    assert (point.views, point.learner) == (expected.views, expected.learner)
    assert point.parameters == expected.parameters


@pytest.mark.parametrize(
    ("encoder", "of_embed", "of_auto_max"),
    [
        ({"model": USUAL, "models": []}, [USUAL], ["auto"]),
        ({"model": "mine"}, ["mine"], ["auto"]),
        ({"model": "mine", "models": ["a", "b"]}, ["a", "b"], ["a", "b"]),
    ],
)
def test_the_one_model_changes_only_the_methods_that_it_did(encoder, of_embed, of_auto_max):
    settings = loaded({"encoder": encoder})
    assert models_of("EMBED", settings) == of_embed
    assert models_of("AUTO-MAX", settings) == of_auto_max
    assert ("AUTO-MAX" in complete(settings).methods) == (of_auto_max != ["auto"])


def test_a_view_and_a_definition_name_their_model():
    views = [{"view": "embedding", "encoder": {"model": each}} for each in ("a", "auto")]
    settings = loaded({"definitions": {"X": {"views": views, "encoder": {"model": "b"}}}})
    assert models_of("X", settings) == ["a", "b"]


def test_the_params_of_a_users_estimator_are_left_alone():
    definitions = {"X": {"estimator": "mine.py:build", "params": {"runaway_factor": 2}}}
    assert loaded({"definitions": definitions}).definitions == definitions


def test_a_file_is_warned_of_once(tmp_path):
    (tmp_path / "old.yaml").write_text("definitions: {AUTO: {params: {runaway_slack: 1}}}")
    with pytest.warns(UserWarning, match="runaway_slack") as said:
        gather_settings([tmp_path / "old.yaml"])
    assert len(said) == 1
