"""What `auto` means, on Reuters and on other texts."""

from typing import Any

from termkernel.config.load import load_settings
from termkernel.config.schema import Settings, TokeniserSettings
from termkernel.errors import TermKernelError

MOST_ACCURATE_METHOD = "AUTO-MAX"  # and the one that named encoders ask for
REUTERS = {
    "sample_sizes": [20, 100, 250, 500, 1000, 1880, 5100],
    "methods": ["T", "CW", "EW", "TS"],
    "sampling": "balanced",
    "corpus": {"categories": 10, "pool": "categorised"},
    "tokeniser": {"name": "study"},
    "evaluation": {"scheme": "test"},
}
# The sizes and the scheme depend on the data, and come from a survey of it.
OWN_TEXTS = {
    "methods": ["T", "CW", "EW", "TS", "HYBRID", "LINEAR", "AUTO"],
    "sampling": "proportional",
    "corpus": {"categories": "all", "pool": "all"},
    "tokeniser": {"name": "general"},
}
# R8, R52 and R90 have the study's terms and methods, but are taken whole, as other corpora are.
REUTERS_SUBSET = OWN_TEXTS | {key: REUTERS[key] for key in ("methods", "tokeniser", "evaluation")}
TOKENISERS = {
    "study": {"stemmer": "porter", "stop_words": "english"},
    "general": {"stemmer": "none", "stop_words": "none"},
    "scikit-learn": {"stemmer": "none", "stop_words": "none"},
}


def fill(settings: Settings, meanings: dict[str, Any]) -> Settings:
    """Replace `auto` wherever `meanings` has a value for it."""

    def filled(given: Any, meaning: Any) -> Any:
        if isinstance(meaning, dict):
            return given | {key: filled(given[key], value) for key, value in meaning.items()}
        return meaning if given == "auto" else given

    return load_settings(filled(settings.model_dump(), meanings))


def complete_tokeniser(tokeniser: TokeniserSettings, **changes: Any) -> dict[str, Any]:
    """Where `changes` name a tokeniser, its own stemmer and stop words come with it."""
    kept = tokeniser.model_dump(exclude={"stemmer", "stop_words"} if "name" in changes else None)
    given = {key: value for key, value in (kept | changes).items() if value != "auto"}
    if not given["word_ngrams"] and not given["char_ngrams"]:
        raise TermKernelError("tokeniser.word_ngrams: 0 leaves no terms without char_ngrams.")
    name = given.get("name", "general")
    return {"name": name, **TOKENISERS[name], **given}


def complete(settings: Settings) -> Settings:
    """Settle all that does not depend on the data."""
    if not settings.corpus.path:
        for key, value in settings.corpus.own_files().items():
            if value:
                raise TermKernelError(f"corpus.{key}: needs corpus.path, the file with your texts.")
    meanings: dict[str, Any] = OWN_TEXTS
    if settings.corpus.is_reuters:
        meanings = REUTERS_SUBSET if settings.corpus.is_reuters_subset else REUTERS
    if settings.encoder.in_place_of_auto:
        meanings = meanings | {"methods": [*meanings["methods"], MOST_ACCURATE_METHOD]}
    is_public = not settings.corpus.path
    settings = fill(settings, meanings | {"report": {"texts": is_public}})
    tokeniser = complete_tokeniser(settings.tokeniser)
    return load_settings(settings.model_dump(), {"tokeniser": tokeniser})


def departures_from_study(settings: Settings) -> list[str]:
    """The settings that make a run on Reuters differ from our reading of the study."""
    given = settings.model_dump()
    study = complete(Settings()).model_dump()
    sections = {
        "corpus": ("split", "categories", "pool", "test_documents"),
        "tokeniser": tuple(study["tokeniser"]),
        "evaluation": ("scheme", "measure"),
        "svm": ("C", "sigma"),
    }
    departures = ["sampling"] if given["sampling"] != study["sampling"] else []
    return departures + [
        f"{section}.{key}"
        for section, keys in sections.items()
        for key in keys
        if given[section][key] != study[section][key]
    ]
