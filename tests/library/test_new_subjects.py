"""`suggest` shows the groups of texts that the model finds unfamiliar."""

import numpy as np
import pandas as pd
import pytest

import termkernel

SUBJECTS = {
    "billing": "invoice charge payment refund amount bank card receipt",
    "post": "parcel courier late delivery address driver package depot",
    "login": "password account reset locked email code user browser",
    "battery": "battery swollen smoke charger overheats fire cell burn",
}
FILLERS = ["hello", "thanks", "please", "today", "again", "help", "team", "soon", "week"]


def groups(new, seed=0, labelled_new=0):
    """Of 60 labelled rows and 150 others, of which so many are on batteries."""
    rng = np.random.default_rng(seed)
    truth = pd.Series(rng.choice(["billing", "post", "login"], 210))
    truth[:labelled_new] = truth[210 - new :] = "battery"
    texts = [
        " ".join([*rng.choice(SUBJECTS[name].split(), 4), *rng.choice(FILLERS, 3)])
        for name in truth
    ]
    batch = termkernel.suggest(texts, truth.where(truth.index < 60), 0, method="LINEAR")
    return batch.attrs.get("groups", []), "\n".join(batch.attrs["summary"])


def test_a_new_subject_is_shown():
    (group,), summary = groups(new=40)
    assert group["size"] == pytest.approx(40, abs=3)
    assert min(group["rows"]) >= 170
    assert set(group["words"][:5]) <= set(SUBJECTS["battery"].split())
    assert group["texts"][0] in summary


def test_a_subject_that_has_its_labels_is_not():
    assert groups(new=40, labelled_new=12)[0] == []


@pytest.mark.slow
def test_it_is_quiet_without_a_new_subject():
    assert sum(bool(groups(new=0, seed=seed)[0]) for seed in range(20)) <= 1
