"""benchmarks/fetch.py, on invented rows in each published format, with a folder as the mirror."""

import hashlib
import importlib
import json
import sys

import pytest

from project import CHECKOUT

with pytest.MonkeyPatch.context() as patch:  # the other benchmarks' names stay off the path
    patch.syspath_prepend(CHECKOUT / "benchmarks")
    script, formats = map(importlib.import_module, ("fetch", "fetch_formats"))

SIB = "index_id\tcategory\ttext\n"
PETS = ",Unnamed: 0,Name,RescuerID,Description,PetID,PhotoAmt\n"
CLOTHES = ",Clothing ID,Title,Review Text\n"
# The published files, in the order of the source's paths, and the files that they become.
CASES = {
    "sib_deu": (
        [f"{SIB}7\tsports\tTor, Tor\n", f"{SIB}3\ttravel\tAb nach Köln\n", f"{SIB}5\thealth\tNA\n"],
        {
            "train": 'text,label\n"Tor, Tor",sports\nAb nach Köln,travel\n',
            "test": "text,label\nNA,health\n",
        },
    ),
    "clothing": (
        [f'{CLOTHES}9,12,,"Too\nlong"\n', f"{CLOTHES}4,13,Red,Fits\n"],
        {
            "train": 'Clothing ID,Title,Review Text\n12,,"Too\nlong"\n',
            "test": "Clothing ID,Title,Review Text\n13,Red,Fits\n",
        },
    ),
    "pets": (
        [f"{PETS}8,8,None,ab12,Purrs,cd34,6.0\n", f"{PETS}2,2,007,ef56,Barks,ab78,1.0\n"],
        {
            "train": "Name,Description,PhotoAmt\nNone,Purrs,6.0\n",
            "test": "Name,Description,PhotoAmt\n007,Barks,1.0\n",
        },
    ),
    "babe": (
        [
            "text,outlet,label,label_opinion,gpt_3_5_label,gpt_4_label,llama_7b_label,"
            "mistral_7b_label,mixtral_8x7b_label,zephyr_label\n"
            "A silly tax,Herald,1,No agreement,0,1,0,1,?,0\n"
        ],
        {
            "babe": "text,outlet,label,gpt_4,gpt_3_5,mixtral_8x7b,mistral_7b,llama_7b\n"
            "A silly tax,Herald,biased,biased,neutral,,biased,neutral\n"
        },
    ),
    "screen_ace": (
        [
            "record_id,title,abstract,label_included,label_abstract_screening\n"
            "1,A trial.,It worked.,1,1\n2,A letter.,,0,1\n3,,,0,0\n"
        ],
        {"all": "text,label\nA trial. It worked.,include\nA letter.,exclude\n,exclude\n"},
    ),
    "de_germeval18": (
        ['"Moin\tOTHER\tOTHER\nDu Esel\tOFFENSE\tINSULT\n', "Danke\tOTHER\tOTHER\n"],
        {
            "train": 'text,label\n"""Moin",other\nDu Esel,offense\n',
            "test": "text,label\nDanke,other\n",
        },
    ),
    "tweet_emoji": (
        [
            "0\t❤\t_red_heart_\t\n1\t🔥\t_fire_\t\n",
            *("so\u2028hot \nmy cat \n", "1\n0\n"),
            *("one\ntwo\nthree\n", "0\n0\n1\n"),
        ],
        {
            "train": "text,label\nso\u2028hot,🔥\nmy cat,❤\n",
            "test": "text,label\nthree,🔥\ntwo,❤\n",
        },
    ),
    "zh_hotel": (
        ["label,review\n1,一\n1,二\n1,三\n1,四\n0,\n0,五\n0,六\n0,七\n"],
        {
            "train": "text,label\n三,positive\n二,positive\n一,positive\n六,negative\n"
            "四,positive\n七,negative\n",
            "test": "text,label\n五,negative\n",
        },
    ),
    "emotion": (
        ['{"context": {"9": "i shiver", "4": "i grin"}}', "0\tA\tD\n1\tC\t&&&&C\n"],
        {"emotion": "text,label,chatgpt\ni shiver,fear,sadness\ni grin,joy,joy\n"},
    ),
}


@pytest.fixture
def fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMKERNEL_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setattr(formats, "EMOJI_TESTS", 2)

    def fetched(name):
        folder = tmp_path / "data" / name
        monkeypatch.setattr(sys, "argv", ["fetch.py", name, str(folder)])
        script.main()
        return {path.stem: path.read_bytes().decode() for path in folder.glob("*.csv")}

    return fetched


@pytest.mark.parametrize("name", CASES)
def test_each_format_is_converted(name, fetched, save, capsys):
    published, expected = CASES[name]
    source = formats.SOURCES[name]
    for path, content in zip(source.paths, published, strict=True):
        save(content, f"mirror/{path}")
    assert fetched(name) == expected
    assert source.credit in capsys.readouterr().out


@pytest.fixture
def publish(save, monkeypatch):
    """Put invented files, with their checksums, in the place of a corpus of the workflow."""

    def publish(name, files):
        sums = {file: hashlib.sha256(text.encode()).hexdigest() for file, text in files.items()}
        entry = {**script.public_corpora()[name], "files": sums}
        monkeypatch.setattr(script, "public_corpora", lambda: {name: entry})
        for file, text in files.items():
            save(text, f"mirror/{entry['at']}/{file}")

    return publish


def test_clinc150_comes_with_the_texts_that_fit_no_intent(fetched, publish):
    parts = {"train": [["hi", "greet"]], "test": [["yo", "greet"]], "oos_test": [["why", "oos"]]}
    publish("clinc150", {"data_full.json": json.dumps(parts)})
    assert fetched("clinc150") == {
        "train": "text,label\nhi,greet\n",
        "test": "text,label\nyo,greet\n",
        "outside": "text,label\nwhy,\n",
    }


def test_several_labels_share_a_cell(fetched, publish):
    publish("goemotions", {"train.tsv": "ha wow\t0,1\tx\n", "test.tsv": "grr\t2\ty\n"})
    assert fetched("goemotions")["train"] == "text,label\nha wow,admiration|amusement\n"


def test_a_missing_file_is_named_and_nothing_is_written(fetched, tmp_path):
    with pytest.raises(SystemExit, match=r"Could not get .*/val\.csv: No such file.*_MIRROR"):
        fetched("pets")
    assert not (tmp_path / "data").exists()
