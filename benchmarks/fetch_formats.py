"""The corpora that only the benchmarks use: where each is published, and how it is converted.

The seeds and the order of the rows are those behind the figures in docs/, whose draws of labels
go by row number.
"""

import csv
import io
import json
import random
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

Tables = dict[str, pd.DataFrame]  # by the stem of the file to write

EMOJI_TESTS = 5000
HOTEL_TEST_SHARE = 0.15
BABE_MODELS = ["gpt_4", "gpt_3_5", "mixtral_8x7b", "mistral_7b", "llama_7b"]
EMOTIONS = {"A": "fear", "B": "anger", "C": "joy", "D": "sadness", "E": "love", "F": "surprise"}
SIB_LANGUAGES = ["arb_Arab", "deu_Latn", "hin_Deva", "kor_Hang", "rus_Cyrl", "swh_Latn", "zho_Hans"]


def read_csv(content: str, **options: Any) -> pd.DataFrame:
    """Every cell stays as it is written, be it 007 or a pet named None."""
    return pd.read_csv(io.StringIO(content), dtype=str, keep_default_na=False, **options)


def read_tsv(content: str, **options: Any) -> pd.DataFrame:
    """Quotation marks are part of the text, and need not come in pairs."""
    return read_csv(content, sep="\t", quoting=csv.QUOTE_NONE, **options)


def labelled(texts: Any, labels: Any) -> pd.DataFrame:
    return pd.DataFrame({"text": texts, "label": labels})


def sib(train: str, dev: str, test: str) -> Tables:
    def part(*files: str) -> pd.DataFrame:
        rows = pd.concat(map(read_tsv, files), ignore_index=True)
        return labelled(rows.text, rows.category)

    return {"train": part(train, dev), "test": part(test)}


def kaggle_table(train: str, test: str) -> Tables:
    """Row numbers and the IDs of pets and rescuers say nothing about a new row."""
    parts = {"train": read_csv(train), "test": read_csv(test)}
    return {
        part: rows.loc[:, ~rows.columns.str.match("Unnamed|RescuerID|PetID")]
        for part, rows in parts.items()
    }


def babe(runs: str) -> Tables:
    """A model's unusable answer is a question mark, which becomes a blank."""
    rows = read_csv(runs).rename(columns=lambda name: name.removesuffix("_label"))
    names = {"0": "neutral", "1": "biased"}
    labels = {column: rows[column].map(names) for column in ["label", *BABE_MODELS]}
    return {"babe": rows[["text", "outlet"]].assign(**labels)}


def screening(records: str) -> Tables:
    rows = read_csv(records)
    texts = (rows.title + " " + rows.abstract).str.strip()
    return {"all": labelled(texts, rows.label_included.map({"0": "exclude", "1": "include"}))}


def germeval(train: str, test: str) -> Tables:
    def part(tweets: str) -> pd.DataFrame:
        rows = read_tsv(tweets, names=["text", "coarse", "fine"])
        return labelled(rows.text, rows.coarse.str.lower())

    return {"train": part(train), "test": part(test)}


def emoji(mapping: str, train: str, train_labels: str, test: str, test_labels: str) -> Tables:
    names = read_tsv(mapping, header=None).set_index(0)[1]

    def part(texts: str, labels: str) -> pd.DataFrame:
        lines = texts.removesuffix("\n").split("\n")  # splitlines would also cut within a tweet
        return labelled([line.strip() for line in lines], names[labels.split()].to_numpy())

    return {
        "train": part(train, train_labels),
        "test": part(test, test_labels).sample(EMOJI_TESTS, random_state=0),
    }


def hotels(reviews: str) -> Tables:
    """The file is sorted by label, and has no published split."""
    rows = read_csv(reviews).query("review != ''")
    order = list(rows.index)
    random.Random(0).shuffle(order)
    shuffled = labelled(rows.review, rows.label.map({"0": "negative", "1": "positive"})).loc[order]
    tests = int(HOTEL_TEST_SHARE * len(shuffled))
    return {"train": shuffled[tests:], "test": shuffled[:tests]}


def emotion(questions: str, answers: str) -> Tables:
    """The answers are in the questions' order. Each is an option's letter, perhaps after &s."""
    texts = list(json.loads(questions)["context"].values())
    rows = read_tsv(answers, names=["number", "label", "answer"])
    chatgpt = rows.answer.str.lstrip("&").map(EMOTIONS)
    return {"emotion": labelled(texts, rows.label.map(EMOTIONS)).assign(chatgpt=chatgpt)}


class Source(NamedTuple):
    credit: str
    convert: Callable[..., Tables]  # takes the text of each file
    paths: list[str]


def at(repository: str, commit: str, folder: str, files: str) -> list[str]:
    return [f"{repository}/{commit}/{folder}{file}" for file in files.split()]


SOURCES = {
    **{
        f"sib_{language[:3]}": Source(
            "SIB-200 (Adelani et al., 2023)",
            sib,
            at("dadelani/sib-200", "e7a172159963fd28c65f1ea53a0cea931bd08719",
               f"data/annotated/{language}/", "train.tsv dev.tsv test.tsv"),
        )
        for language in SIB_LANGUAGES
    },
    "clothing": Source(
        "Kaggle's Women's E-Commerce Clothing Reviews",
        kaggle_table,
        at("georgian-io/Multimodal-Toolkit", "2bd1201ef11d863684067a656ae6abf7d2fe2527",
           "datasets/Womens_Clothing_E-Commerce_Reviews/", "val.csv test.csv"),
    ),
    "pets": Source(
        "Kaggle's PetFinder.my Adoption Prediction",
        kaggle_table,
        at("georgian-io/Multimodal-Toolkit", "7c1f295bc0f100454facaf8fb7557ac09d7442b9",
           "datasets/PetFindermy_Adoption_Prediction/", "val.csv test.csv"),
    ),
    "babe": Source(
        "BABE (Spinde et al., 2021), with the models' answers of Horych et al. (2025)",
        babe,
        at("Media-Bias-Group/llm-annotations-annomatic", "83fa98b9aed2820a4d445c8f62d637ea9b74178c",
           "annomatic-benchmark/zero-shot/", "all_runs_with_errors.csv"),
    ),
    "screen_ace": Source(
        "Cohen et al. (2006), as prepared by ASReview",
        screening,
        at("asreview/synergy-dataset", "36eae72604f7211b07eb3fc6dd7e2b585521b401",
           "datasets/Cohen_2006/output/online/", "ACEInhibitors.csv"),
    ),
    "de_germeval18": Source(
        "Wiegand, Siegel and Ruppenhofer (2018)",
        germeval,
        at("uds-lsv/GermEval-2018-Data", "ac488de02eaf166ecb2671cca76584eeae8652cf",
           "", "germeval2018.training.txt germeval2018.test.txt"),
    ),
    "tweet_emoji": Source(
        "Barbieri et al. (2018), in TweetEval (Barbieri et al., 2020)",
        emoji,
        at("cardiffnlp/tweeteval", "8df207ad6fcdab017000ad5196f797cd21f9a30f", "datasets/emoji/",
           "mapping.txt train_text.txt train_labels.txt test_text.txt test_labels.txt"),
    ),
    "zh_hotel": Source(
        "Tan's ChnSentiCorp, as prepared in SophonPlus/ChineseNlpCorpus",
        hotels,
        # A third party's copy of that repository's file, for want of a commit to pin there.
        at("Auditor1234/nlp", "43f93539f3b22f2ea429bd1bace3156d4a7faa74",
           "data/", "ChnSentiCorp_htl_all.csv"),
    ),
    "emotion": Source(
        "Saravia et al. (2018), with ChatGPT's answers as Ziems et al. recorded them",
        emotion,
        at("SALT-NLP/LLMs_for_CSS", "211a5bfd4585adbc3d852b248f28957fa191b0ff",
           "css_data/emotion/", "test.json")
        + at("SALT-NLP/LLMs_for_CSS", "b0152127389a58558a9a7994f2a99d6286f8238c",
             "css_data/emotion/", "answer"),
    ),
}  # fmt: skip
