import re

import pytest

from internals import catalogue, complete, define_method, load_settings, read_yaml
from project import CHECKOUT
from termkernel import TermKernelError
from termkernel.config.automatic import departures_from_study
from termkernel.config.load import read_settings
from termkernel.config.schema import Settings
from termkernel.experiment.grid import Grid
from termkernel.learners.registry import learner_names
from termkernel.methods.describing import describe
from termkernel.methods.keys import VIEWS, Definition, ViewKeys


def test_config_yaml_spells_out_every_default():
    shipped = read_yaml(CHECKOUT / "config.yaml")
    assert shipped["definitions"].items() <= catalogue().items()
    assert shipped | {"definitions": {}} == Settings().model_dump()


def test_the_docs_name_every_setting_and_method():
    settings, methods = (
        (CHECKOUT / "docs" / f"{x}.md").read_text() for x in ("settings", "methods")
    )
    methods += settings
    for key, value in Settings().model_dump().items():
        for name in (
            [f"{key}.{inner}" for inner in value] if value and isinstance(value, dict) else [key]
        ):
            flag = name.removeprefix("corpus.").replace("_", "-")
            assert f"`{name}`" in settings or (
                name.startswith("corpus.") and f"`--{flag}" in settings
            )
    for name in (
        *catalogue(),
        *Definition.model_fields,
        *ViewKeys.model_fields,
        *VIEWS,
        *learner_names(),
    ):
        assert f"`{name}`" in methods


def check(config):
    return Grid(load_settings(config), survey=None).methods


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"repeat": 3}, "repeat: unknown … 'repeats'"),
        ({"svm": {"c": 3}}, "svm.c: unknown … 'C'"),
        ({"svm": 3}, "svm: 3 … section … C, sigma"),
        ({"repeats": "many"}, "repeats: 'many' … whole number … least 1."),
        ({"repeats": True}, "repeats: True … whole number"),
        ({"svm": {"C": -1}}, "svm.C: -1 … positive"),
        ({"svm": {"C": "inf"}}, "svm.C: 'inf' … positive"),
        (
            {"svm": {"sigma": "scal"}},
            "svm.sigma: 'scal' … positive … 'scale'",
        ),
        ({"sample_sizes": [20, -1]}, "sample_sizes: [20, -1] … auto … list"),
        ({"sample_sizes": []}, "sample_sizes: [] is not"),
        ({"sampling": "balance"}, "sampling: 'balance' … 'balanced'"),
        ({"methods": ["T", "HYBRYD"]}, "methods: unknown … 'HYBRYD' … 'HYBRID'"),
        ({"outdir": "a{b}"}, "outdir: 'a{b}' … braces"),
        ({"corpus": {"text": "body"}}, "corpus.text: needs corpus.path"),
        ({"evaluation": {"baseline": "RF"}}, "evaluation.baseline: 'RF' … methods"),
        (
            {"definitions": {"X": {"wieghting": "rf"}}},
            "definitions.X.wieghting: unknown … 'weighting'",
        ),
        (
            {"definitions": {"X": {"weighting": "chi"}}},
            "definitions.X: … weighting 'chi' … 'chi2'",
        ),
        (
            {"definitions": {"X": {"base": "Y"}, "Y": {"base": "X"}}},
            "definitions.Y.base: X … own base",
        ),
        (
            {"definitions": {"X": {"base": "CW", "keep": 5}}},
            "definitions.X: keep … form: select",
        ),
        (
            {"definitions": {"X": {"base": "CNB", "C": 5}}},
            "definitions.X: … cnb … no C",
        ),
        (
            {"definitions": {"X": {"base": "LSI", "weighting": "rf"}}},
            "definitions.X: lsi … no terms",
        ),
        (
            {"definitions": {"X": {"views": [{"share": 0.5}]}}},
            "definitions.X.views.0.view: Field required",
        ),
        *(
            ({"definitions": {"X": definition}}, f"definitions.X{message}")
            for definition, message in [
                ({"C": 0}, ".C: 0 … number above 0"),
                ({"C": True}, ".C: True … number"),
                ({"alpah": 1}, ".alpah: unknown … 'alpha'"),
                ({"unlabelled": "tset"}, ".unlabelled: 'tset' … 'test'"),
                ({"positive_fraction": {"earn": 1}}, ".positive_fraction: … below 1"),
                ({"positive_fraction": {}}, ".positive_fraction: … categories"),
                ({"tune": {"C": [1, -1]}}, ".tune.C: … list … above 0"),
                ({"tune": {"folds": 1}}, ".tune.folds: 1 … at least 2"),
                ({"views": [{"view": "lsi", "max_terms": 1.5}]}, ".views.0.max_terms: … whole"),
                ({"views": ["wrods"]}, ".views.0.view: 'wrods' … 'words'"),
                ({"views": ["words"], "weighting": "rf"}, ": weighting … no effect … views"),
                (
                    {"learner": "auto", "weighting": "chi2"},
                    ": … auto … one M",
                ),
                ({"learner": "auto", "weighting": "selection"}, ": … auto needs a view"),
                ({"base": "CW", "views": ["words"]}, ": weighting … no effect … views"),
                ({"views": [{"view": "main", "boost": 2}]}, ": … main … no boost"),
                ({"views": [{"view": "words", "dimensions": 5}]}, ": … words … no dimensions"),
                ({"views": [{"view": "words", "keep": 5}]}, ": keep … form: select"),
                ({"views": [{"view": "lsi", "weighting": "rf"}]}, ": lsi … no terms"),
                ({"views": [{"view": "lsi", "pool": "max"}]}, ": … lsi … no pool"),
                ({"views": [{"view": "words", "share": 0.5}]}, ": … shares … to 1."),
                (
                    {"views": ["words", *[{"view": "lsi", "share": 0.5}] * 2]},
                    ": … shares … less than 1.",
                ),
                (
                    {"views": [{"view": "words", "sigma_factor": 2}], "learner": "linear"},
                    ": … linear … no sigma_factor",
                ),
            ]
        ),
        ({"definitions": {"../X": {}}}, "definitions.../X: … name … only"),
    ],
)
def test_a_fault_gets_one_line_with_its_key(config, message):
    """The line begins with the key. An ellipsis in `message` stands for any words."""
    pattern = ".*".join(re.escape(part.strip()) for part in message.split("…"))
    with pytest.raises(TermKernelError, match=f"^{pattern}") as error:
        check(config)
    assert "\n" not in str(error.value)


def test_values_that_arrive_as_strings_are_converted():
    given = {"sample_sizes": ["20", "all"], "svm": {"C": "1e-4"}, "corpus": {"verify": "false"}}
    settings = load_settings(given)
    assert (settings.sample_sizes, settings.svm.C, settings.corpus.verify) == (
        [20, "all"],
        1e-4,
        False,
    )


@pytest.mark.parametrize(("written", "read"), [(1, 1), ("1", 1), (1.0, 1.0), ("1.0", 1.0)])
def test_keep_tells_one_term_from_all(written, read):
    config = {"methods": ["TS"], "definitions": {"TS": {"keep": written}}}
    assert repr(check(config)["TS"].views[0].weighting.keep) == repr(read)


def test_inherited_keys_that_no_longer_apply_are_no_fault():
    definitions = {"X": {"base": "LINEAR", "learner": "cnb"}, "TS": {"form": "one_plus"}}
    method = check({"methods": ["X"], "definitions": definitions})["X"]
    assert vars(method.parameters) == {"alpha": 1}


def test_main_is_the_view_that_the_keys_at_the_top_describe():
    def views(**definition):
        return check({"methods": ["X"], "definitions": {"X": definition}})["X"].views

    spelt_out = {"view": "characters", "weighting": "entropy"}
    assert views(base="EW", view="characters", views=["main", "lsi"]) == views(
        views=[spelt_out, "lsi"]
    )
    assert views(base="EW", views=["main"]) == views(base="EW")


def test_a_fault_in_a_file_names_the_file(tmp_path):
    (tmp_path / "other.yaml").write_text("database: x")
    with pytest.raises(TermKernelError, match=r"other\.yaml: database: unknown setting"):
        read_settings(tmp_path / "other.yaml")


def test_a_broken_plugin_names_its_line(tmp_path):
    (tmp_path / "p.py").write_text("\nimport nothing_here")
    with pytest.raises(TermKernelError, match=r"p\.py, line 2: ModuleNotFoundError"):
        check({"definitions": {"X": {"weighting": f"{tmp_path}/p.py:score"}}})


def test_variants_inherit_and_override():
    definitions = {
        "TS-500": {"base": "TS", "keep": "500"},
        "CW": {"C": 3},
        "R": {"base": "RF", "form": "one_plus"},
    }
    methods = check(
        {"methods": ["TS-500", "CW", "RF", "R", "NB"], "definitions": definitions, "svm": {"C": 7}}
    )
    assert vars(methods["TS-500"].views[0].weighting) == {
        "score": "selection",
        "form": "select",
        "pool": "max",
        "keep": 500,
        "boost": 1,
        "select": None,
    }
    assert (methods["TS-500"].parameters.C, methods["CW"].parameters.C) == (7, 3)
    forms = [
        (view.options.representation, view.normalize)
        for name in ("RF", "R", "NB")
        for view in methods[name].views
    ]
    assert forms == [("tf", True), ("tfidf", False), ("binary", True)]


def test_methods_that_read_unlabelled_text_are_known():
    sources = {
        name: method.unlabelled_text for name, method in check({"methods": [*catalogue()]}).items()
    }
    assert {name: source for name, source in sources.items() if source} == {
        **dict.fromkeys(["LSI", "HYBRID", "HYBRID-EMBED", "TSVM"], "pool"),
        **dict.fromkeys(["AUTO", "AUTO-EMBED", "AUTO-MAX", "AUTO-LARGE"], "pool"),
        "TSVM-test": "test",
    }


def test_departures_from_the_study_are_named():
    assert departures_from_study(complete(load_settings({"seed": 3}))) == []
    assert departures_from_study(complete(load_settings({"svm": {"C": 1}}))) == ["svm.C"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_as_editors_save_it(encoding, tmp_path):
    (tmp_path / "c.yaml").write_bytes(
        "# réglages\r\noutdir:\xa0résultats \r\nsvm:\r\n".encode(encoding)
    )
    assert load_settings(read_yaml(tmp_path / "c.yaml")) == Settings(outdir="résultats")


def test_broken_yaml_names_its_line(tmp_path):
    (tmp_path / "c.yaml").write_text("svm:\n\tC: 1\n")
    with pytest.raises(TermKernelError, match=r"line 2 .*YAML"):
        read_yaml(tmp_path / "c.yaml")


def test_each_method_has_a_sentence_of_its_own_definition():
    def sentence(name, **settings):
        return describe(define_method(name, load_settings(settings)), chooses=False)

    assert all(sentence(name).endswith(".") and ". " not in sentence(name) for name in catalogue())
    assert (
        len({sentence(name) for name in ("T", "CW", "EW", "TS", "AUTO", "AUTO-EMBED", "LINEAR")})
        == 7
    )
    assert "the best 500 words" in sentence("TS", definitions={"TS": {"keep": 500}})
