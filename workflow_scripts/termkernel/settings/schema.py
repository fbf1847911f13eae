"""Every setting and its default. config.yaml spells out the same, with comments."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import Stemmer
from pydantic import BeforeValidator, Field

from termkernel.settings.kinds import (
    Count,
    Flag,
    Folds,
    Positive,
    Section,
    Share,
    Shots,
    Sigma,
    Text,
    Texts,
    Whole,
    expecting,
    one_of,
)
from termkernel.settings.vectors import vector_file_in

OFFICIAL_URLS = (
    "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz",
    "https://archive.ics.uci.edu/static/public/137/reuters+21578+text+categorization+collection.zip",
    "http://www.daviddlewis.com/resources/testcollections/reuters21578/reuters21578.tar.gz",
)
REUTERS_NAMES = ("reuters", "reuters21578", "reuters-21578")
Auto = Literal["auto"]
Filled = Field(min_length=1)


class CorpusSettings(Section):
    name: Text | None = None
    mirror: Text = "https://raw.githubusercontent.com"
    categories: Annotated[
        Literal["auto", "all"] | Count | Annotated[list[Text], Filled],
        expecting("auto, all, a number or a list of names", "auto", "all"),
    ] = "auto"
    pool: Annotated[str, one_of("auto", "categorised", "all")] = "auto"
    test_documents: Annotated[str, one_of("all", "categorised")] = "all"
    classes: Annotated[
        Text | list[Text] | dict[Text, Texts] | None,
        expecting("a path, a list of names, or a section of names and their descriptions"),
    ] = None

    reuters: Text | None = None
    edition: Annotated[str, one_of("auto", "official", "aptemod")] = "auto"
    split: Annotated[str, one_of("ModApte", "ModLewis", "ModHayes")] = "ModApte"
    urls: Texts = list(OFFICIAL_URLS)
    conda_fallback: Flag = True
    verify: Flag = True

    path: Annotated[Text | Annotated[list[Text], Filled] | None, expecting("a path or a list")] = (
        None
    )
    text: Texts = []
    label: Texts = []
    test: Text | None = None
    split_column: Text | None = None
    id_column: Text | None = None
    group_column: Text | None = None
    separator: Annotated[str, Filled] | None = None
    encoding: Text | None = None
    sheet: Text | None = None
    quote: Text | None = None
    no_header: Flag = False
    skip_rows: Whole = 0
    unlabelled: Texts = []
    coders: Flag = False
    multi_label: Flag = False
    column: Texts = []
    vectors: Text | None = None

    @property
    def is_reuters(self) -> bool:
        return not self.path and (self.name or "reuters").casefold() in REUTERS_NAMES

    @property
    def reuters_in_use(self) -> str | None:
        return os.environ.get("TERMKERNEL_REUTERS") or self.reuters

    @property
    def mirror_in_use(self) -> str:
        return os.environ.get("TERMKERNEL_MIRROR") or self.mirror

    def data_paths(self, test: bool = True) -> list[Path]:
        paths = self.path if isinstance(self.path, list) else [self.path]
        return [Path(path).expanduser() for path in (*paths, test and self.test) if path]

    def class_files(self) -> list[Path]:
        return [Path(self.classes).expanduser()] if isinstance(self.classes, str) else []

    def input_paths(self) -> list[Path]:
        """Every file of the user's that is named here, and that no output may replace."""
        return [*self.data_paths(), *self.vector_files(), *self.class_files()]

    def vector_files(self) -> list[Path]:
        return list(filter(None, [vector_file_in(self.vectors)]))

    def own_files(self) -> dict[str, Any]:
        """The arguments of `read_corpus`."""
        names = list(type(self).model_fields)
        return self.model_dump(include=set(names[names.index("path") :]))


class TokeniserSettings(Section):
    name: Annotated[str, one_of("auto", "study", "general", "scikit-learn")] = "auto"
    stemmer: Annotated[str, one_of("auto", "none", *Stemmer.algorithms())] = "auto"
    stop_words: Annotated[
        Literal["auto", "none", "english"] | list[Text],
        expecting("auto, none, english or a list of words", "auto", "none", "english"),
    ] = "auto"
    word_ngrams: Annotated[Whole, Field(le=5), expecting("a whole number up to 5")] = 1
    char_ngrams: Annotated[
        list[Annotated[Count, Field(le=10)]],
        expecting("a list of lengths up to 10, such as [2, 3]"),
    ] = []
    punctuation: Flag = False


class EvaluationSettings(Section):
    scheme: Annotated[str, one_of("auto", "test", "validation", "folds")] = "auto"
    validation_share: Share = 0.2
    folds: Folds = 5
    baseline: Text = "auto"


class SvmSettings(Section):
    C: Positive = 10.0
    sigma: Sigma = "scale"
    cache_size: Positive = 1024.0


class EncoderSettings(Section):
    model: Text = "Xenova/all-MiniLM-L6-v2"
    models: Texts = []
    max_tokens: Annotated[Count, Field(ge=8), expecting("a whole number of at least 8")] = 128
    prompt: str = "auto"
    pooling: Annotated[str, one_of("auto", "mean", "cls", "sentence-transformers")] = "auto"


class PlotSettings(Section):
    published: Flag = True
    dpi: Annotated[Count, Field(ge=30, le=1200), expecting("a number from 30 to 1200")] = 150
    width: Annotated[Positive, Field(ge=2, le=20), expecting("a number from 2 to 20")] = 3.4


class ReportSettings(Section):
    texts: Annotated[Auto | bool, expecting("auto, true or false", "auto")] = "auto"
    target_f: Share | None = None


def _section_of_corpora(given: Any) -> Any:
    if given in (None, "null"):  # --config hands over text
        return None
    if not isinstance(given, dict):
        raise ValueError(f"{given!r} should be a section, such as {{trec: {{}}, sst2: {{}}}}.")
    return given


class Settings(Section):
    sample_sizes: Annotated[
        Auto | Annotated[list[Whole | Literal["all"] | Shots], Filled],
        expecting(
            "auto or a list of whole numbers and all, such as [20, 100, all] or [5-shot]", "auto"
        ),
    ] = "auto"
    methods: Annotated[
        Auto | Annotated[list[Text], Filled],
        expecting("auto or a list of names, such as [T, EW]", "auto"),
    ] = "auto"
    repeats: Count = 5
    seed: Whole = 0
    sampling: Annotated[str, one_of("auto", "balanced", "proportional", "active")] = "auto"
    outdir: Annotated[str, Field(pattern=r"^[^{}\n]+$"), expecting("a path without braces")] = (
        "results"
    )
    svm: SvmSettings = SvmSettings()
    definitions: Annotated[dict[Text, Any] | None, expecting("a section of methods")] = {}
    corpus: CorpusSettings = CorpusSettings()
    corpora: Annotated[dict[Text, CorpusSettings] | None, BeforeValidator(_section_of_corpora)] = (
        None
    )
    tokeniser: TokeniserSettings = TokeniserSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    encoder: EncoderSettings = EncoderSettings()
    plot: PlotSettings = PlotSettings()
    report: ReportSettings = ReportSettings()
