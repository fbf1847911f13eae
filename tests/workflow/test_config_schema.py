"""The JSON schema takes what the settings take, and refuses what they refuse."""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from project import CHECKOUT
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.workflow.config_schema import config_schema

SCHEMA = json.loads((CHECKOUT / "schemas/config.schema.json").read_bytes())
VALIDATOR = Draft202012Validator(SCHEMA)
CATALOGUE = CHECKOUT / "workflow_scripts/termkernel/methods/catalogue.yaml"


def faults(config):
    return [f"{error.json_path}: {error.message}" for error in VALIDATOR.iter_errors(config)]


def test_the_shipped_schema_is_that_of_the_settings():
    Draft202012Validator.check_schema(SCHEMA)
    assert config_schema() == SCHEMA, "Run `make reference`."
    assert (
        SCHEMA["properties"]["repeats"]["description"] == "how many samples are drawn of each size"
    )


@pytest.mark.parametrize(
    "path",
    [CHECKOUT / "config.yaml", *sorted(CHECKOUT.glob("configs/*.yaml"))],
    ids=lambda p: p.name,
)
def test_the_shipped_configs_pass(path):
    assert faults(yaml.safe_load(path.read_text())) == []


def test_the_catalogue_and_the_manuals_examples_pass():
    assert faults({"definitions": yaml.safe_load(CATALOGUE.read_text())}) == []
    pages = {*CHECKOUT.glob("docs/*.md")} - {CHECKOUT / "docs/development.md"}  # it adds a learner
    manual = "".join(path.read_text() for path in pages)
    examples = list(filter(None, map(yaml.safe_load, re.findall(r"(?s)```yaml\n(.*?)```", manual))))
    assert len(examples) > 2
    assert [fault for example in examples for fault in faults(example)] == []


@pytest.mark.parametrize(
    "config",
    [
        {"repeat": 3},
        {"repeats": 0},
        {"sampling": "fair"},
        {"sample_sizes": ["many"]},
        {"svm": {"C": -1}},
        {"tokeniser": {"word_ngrams": 6}},
        {"corpora": {"trec": {"split": "half"}}},
        {"definitions": {"T": {"learner": "forest"}}},
        {"definitions": {"T": {"views": [{"view": "words", "share": 2}]}}},
    ],
    ids=str,
)
def test_both_refuse(config):
    assert faults(config)
    with pytest.raises(TermKernelError):
        TermKernelClassifier("T", config).fit(["oil", "corn"], ["a", "b"])
