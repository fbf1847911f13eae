"""Files, DataFrames and lists go through the same rules, and a model remembers how it read them."""

import json
import shutil
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import termkernel
from command_line import command, rows_of
from mails import TEAMS, mails
from project import CHECKOUT, checked, environment
from termkernel import TermKernelClassifier, TermKernelError

ROWS = mails(60, telling=0.9)
ONLY_BLANK = {"corpus": {"unlabelled": "blank"}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(**tables):
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)


def classes_of(path="m"):
    return TermKernelClassifier.load(path).classes_.tolist()


def messy(seed):
    """Labels and texts in several spellings, marks for none, empty rows, and typed columns."""
    rng = np.random.default_rng(seed)
    rows = mails(70, seed)

    def varied(values, *spellings):
        return [rng.choice([str, str, *spellings])(value) for value in values]

    missing = [lambda _, mark=mark: mark for mark in ("", "NA", "null", "N/A")]
    labels = varied(rows.label, str, str.upper, " {}.".format, rng.choice(missing))
    decomposed = lambda text: unicodedata.normalize("NFD", text)  # noqa: E731
    texts = varied(
        rows.text + " café", decomposed, " {}\r\n".format, lambda x: x.replace(" ", "\xa0")
    )
    table = pd.DataFrame({"text": texts, "label": labels})
    table["amount"] = varied(rng.uniform(1, 90, 70).round(2), str, "€{}".format, missing[1])
    table["shop"] = varied(rng.choice(["north", "south"], 70), str.title, missing[0])
    table["who"] = varied([f"c{n}" for n in rng.integers(40, size=70)], str.upper)
    table.loc[rng.integers(70), ["text", "amount", "shop"]] = ""
    return table


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**6), st.sampled_from([[], ["amount", "shop"]]))
def test_a_messy_table_gives_one_model_as_a_file_and_as_a_dataframe(seed, columns):
    table, new = messy(seed), messy(seed + 1)
    new = new[new.text != ""]
    write(table=table, new=new)
    flags = [word for name in columns for word in ("--column", name)]
    command("fit table.csv --group-column who -o m", *flags)
    of_file = TermKernelClassifier.load("m")
    of_frame = TermKernelClassifier().fit(table[["text", *columns]], table.label, table.who)

    assert of_frame.classes_.tolist() == of_file.classes_.tolist()
    assert sorted(name.strip(".").lower() for name in of_frame.classes_) == TEAMS
    assert json.dumps(of_frame.expected_) == json.dumps(of_file.expected_)
    predicted = pd.DataFrame(rows_of(command("predict m new.csv")))
    assert predicted.predicted.tolist() == of_frame.predict(new).tolist()
    probabilities = of_frame.predict_proba(new).max(axis=1)
    assert predicted.probability.astype(float).tolist() == pytest.approx(probabilities, abs=1e-5)
    scores = json.loads(command("evaluate m new.csv --json").stdout)
    found = termkernel.evaluate(of_frame, new.drop(columns="label"), new.label)
    assert (found["rows"], found["accuracy"]) == (scores["rows"], scores["accuracy"])


@pytest.mark.parametrize("mark", ["NA", "N/A", "null", "nan", "NaN", "<NA>"])
def test_the_usual_marks_are_no_label(mark):
    rows = ROWS.assign(label=ROWS.label.where(ROWS.index % 2 > 0, mark))
    write(rows=rows, later=mails(40, 1).assign(label=lambda x: x.label.where(x.index > 9, mark)))
    command("fit rows.csv --method T -o m")
    assert classes_of() == TEAMS
    assert json.loads(command("evaluate m later.csv --json").stdout)["rows"] == 30
    assert TermKernelClassifier("T").fit(rows.text, rows.label).classes_.tolist() == TEAMS


@pytest.mark.parametrize("classes", [["APAC", "EU", "NA"], ["0", "1", "-1"], ["a", "b", "?"]])
def test_a_mark_that_may_be_a_class_is_asked_about_and_the_answer_remembered(classes):
    names = dict(zip(TEAMS, classes, strict=True))
    rows, later = (each.replace({"label": names}) for each in (ROWS, mails(40, 1)))
    write(rows=rows, later=later)
    with pytest.raises(TermKernelError, match="may be a class"):
        command("fit rows.csv -o m")
    with pytest.raises(TermKernelError, match=r"may be a class.*config="):
        TermKernelClassifier().fit(rows.text, rows.label)

    for answer, kept in (("blank", classes), (classes[2], classes[:2])):
        command("fit rows.csv --method T -o m --unlabelled", answer)
        assert classes_of() == sorted(kept)
        scored = json.loads(command("evaluate m later.csv --json").stdout)["rows"]
        assert scored == later.label.isin(kept).sum()
    model = TermKernelClassifier("T", ONLY_BLANK).fit(rows.text, rows.label)
    assert model.classes_.tolist() == sorted(classes)


@pytest.mark.parametrize("classes", [["-1", "1", "1"], ["-2", "-1", "0"]])
def test_minus_one_is_a_class_on_a_scale_and_as_an_integer(classes):
    write(rows=ROWS.replace({"label": dict(zip(TEAMS, classes, strict=True))}))
    assert set(termkernel.read("rows.csv").label) == set(classes)
    numbers = ROWS.label.map(dict(zip(TEAMS, [-1, 0, 1], strict=True)))
    assert TermKernelClassifier("T").fit(ROWS.text, numbers).classes_.tolist() == [-1, 0, 1]


def test_a_model_skips_the_row_of_questions_and_no_other():
    questions = pd.DataFrame({"text": ["What do you need?"], "label": ["Who should help?"]})
    later = mails(20, 1)
    write(survey=pd.concat([questions, ROWS]), second=pd.concat([questions, later]), clean=later)
    command("fit survey.csv --skip-rows 1 -o m")
    assert b"What do you need" not in Path("m").read_bytes()
    for name in ("second.csv", "clean.csv"):
        assert json.loads(command("evaluate m --json", name).stdout)["rows"] == 20
        assert [row["text"] for row in rows_of(command("predict m", name))] == later.text.tolist()


@pytest.mark.parametrize(
    ("word", "label", "rows"), [("Total", 60, 60), ("Sum:", "", 60), ("Total", "billing", 61)]
)
def test_a_total_row_is_left_out_unless_it_has_a_real_label(word, label, rows):
    last = pd.DataFrame({"id": [""], "text": [word], "label": [label]})
    write(rows=pd.concat([ROWS.assign(id=range(60))[["id", "text", "label"]], last]))
    assert len(termkernel.read("rows.csv")) == rows


def test_mostly_blank_tags_are_not_taken_for_the_labels_unasked():
    write(rows=ROWS.assign(Tags=ROWS.label[:10]).drop(columns="label"))
    with pytest.raises(TermKernelError, match="'Tags' is mostly blank"):
        command("suggest rows.csv -n 3 -o next.csv")
    assert termkernel.read("rows.csv", label="Tags").label.notna().sum() == 10


def test_a_dict_and_labels_in_another_order_are_refused():
    with pytest.raises(TermKernelError, match="dict"):
        TermKernelClassifier().fit({"text": list(ROWS.text), "more": list(ROWS.text)}, ["a", "b"])
    model = TermKernelClassifier("T").fit(ROWS.text, ROWS.label)
    for call in (model.fit, model.score):
        with pytest.raises(TermKernelError, match="another order"):
            call(ROWS.text, ROWS.label[::-1])


def test_random_state_decides_the_folds():
    def held_out(seed):
        model = TermKernelClassifier("LINEAR", random_state=seed)
        return model.fit(ROWS.text, ROWS.label).held_out_decisions()

    assert np.array_equal(held_out(1), held_out(1))
    assert not np.allclose(held_out(1), held_out(2))
    assert not np.allclose(held_out(None), held_out(None))


def test_an_option_that_is_declared_once_is_a_key_a_flag_and_a_keyword():
    shutil.copytree(CHECKOUT / "workflow_scripts" / "termkernel", "code/termkernel")
    declaration = '    shout: bool = _option(False, Scope.ROWS, "", "Capitals.")\n'
    edits = {
        "options.py": ("    skip_rows: int", f"{declaration}    skip_rows: int"),
        # What it does is for the reader to say.
        "data/rows.py": ("text=text,", "text=text.upper() if options.shout else text,"),
    }
    for module, (old, new) in edits.items():
        path = Path("code/termkernel", module)
        path.write_text(path.read_text().replace(old, new))
    write(rows=ROWS)
    program = """
import termkernel, typer
from termkernel.cli.app import app
from termkernel.config.load import load_settings
print(termkernel.read("rows.csv", shout=True).text[0].isupper())
print(load_settings({"corpus": {"shout": "true"}}).corpus.own_files()["shout"])
commands = typer.main.get_command(app).commands.items()
print(*sorted(name for name, x in commands if any("--shout" in p.opts for p in x.params)))
"""
    done = checked([sys.executable, "-c", program], ".", environment(PYTHONPATH="code"))
    commands = "check estimate evaluate fit init predict run suggest"
    assert done.stdout.splitlines() == ["True", "True", commands]


def test_the_columns_of_a_list_of_classes_can_be_named():
    write(rows=ROWS, book=pd.DataFrame({"tier": "first", "team": TEAMS, "for": ["a", "b", "c"]}))
    flags = "--classes book.csv --class-column team --description-column for --method AUTO"
    command(f"fit rows.csv {flags} -o m")
    assert classes_of() == TEAMS


def test_references_with_one_doi_are_duplicates():
    titles = pd.DataFrame({"title": ROWS.text[:6], "abstract": ROWS.text[6:12].to_numpy()})
    rows = titles.assign(doi=["10.1000/a", "https://doi.org/10.1000/A", "", "", "", ""])
    write(rows=rows)
    command("suggest rows.csv -n 6 -o next.csv")
    with pytest.warns(UserWarning, match="Only 5"):
        assert len(termkernel.suggest(rows, n=6, kinds={"doi": "ignore"})) == 5
    assert len(pd.read_csv("next.csv")) == 5
