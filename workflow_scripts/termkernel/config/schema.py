"""Every setting and its default. config.yaml spells out the same, with comments."""

from typing import Annotated, Any, Literal

import Stemmer
from pydantic import BeforeValidator, Field

from termkernel.config.corpus import CorpusSettings, Filled
from termkernel.config.kinds import (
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
from termkernel.measures import AVERAGES

Auto = Literal["auto"]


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
    measure: Annotated[str, one_of(*AVERAGES)] = "macro_f1"


class SvmSettings(Section):
    C: Positive = 10.0
    sigma: Sigma = "scale"
    cache_size: Positive = 1024.0


class EncoderKeys(Section):
    """The keys of `encoder` that a definition and a view have too."""

    models: Texts = []
    max_tokens: Annotated[Count, Field(ge=8), expecting("a whole number of at least 8")] = 8192
    prompt: str = "auto"
    pooling: Annotated[str, one_of("auto", "mean", "cls", "sentence-transformers")] = "auto"
    precision: Annotated[str, one_of("auto", "int8", "float32")] = "auto"


class EncoderSettings(EncoderKeys):
    replace_auto: Flag = True

    @property
    def in_place_of_auto(self) -> list[str]:
        """The models that take the place of AUTO-MAX's own choice."""
        return self.models if self.replace_auto else []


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
