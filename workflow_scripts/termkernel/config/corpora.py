"""The public corpora, and the settings of each corpus in an experiment with several."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from termkernel.config.automatic import OWN_TEXTS, fill
from termkernel.config.corpus import REUTERS_SUBSETS, CorpusSettings
from termkernel.config.load import load_settings, read_yaml
from termkernel.config.schema import Settings
from termkernel.errors import TermKernelError, suggest

# A name becomes a folder beside the results across corpora.
CORPUS_NAME = r"\w([\w .+-]*[\w+-])?"
RESERVED = r"work|logs|.*\.(csv|md|tex|png|pdf|html)"


@cache
def public_corpora() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("corpora.yaml"))


def corpus_names() -> list[str]:
    """What `corpus.name` may be without a path."""
    return ["reuters", *map(str.lower, REUTERS_SUBSETS), *public_corpora()]


def public_entry(corpus: CorpusSettings) -> dict[str, Any] | None:
    """None for Reuters and for the user's own texts."""
    if corpus.path or corpus.is_reuters:
        return None
    if (name := str(corpus.name).casefold()) not in public_corpora():
        choices = suggest(name, corpus_names())
        raise TermKernelError(
            f"corpus.name: '{corpus.name}' has no path, and is no public corpus. {choices}"
        )
    return public_corpora()[name]


def each_corpus(settings: Settings) -> dict[str, Settings]:
    """The settings that each corpus would have alone. A lone `corpus` has the name ""."""
    if not settings.corpora:
        return {"": settings}
    of_one_corpus = settings.corpus.model_dump(
        include={"path", "test", "name", "classes"}, exclude_none=True
    )
    if of_one_corpus:
        key = next(iter(of_one_corpus))
        raise TermKernelError(f"corpus.{key} and corpora are both given. Move it into corpora.")
    # All get the same methods, which must not change when a corpus is added.
    shared = fill(settings, {"methods": OWN_TEXTS["methods"]}).model_dump(exclude={"corpora"})
    if "Corpus" in shared["methods"]:
        raise TermKernelError("methods: the table has a column Corpus already. Rename that method.")
    each: dict[str, Settings] = {}
    for name, corpus in settings.corpora.items():
        with naming(name):
            _check_name(name, list(each))
            given = {"name": name if corpus.path else _meant(name, corpus)} | corpus.given()
            reading = {} if corpus.path else CorpusSettings().own_files()
            outdir = str(Path(settings.outdir, name))
            each[name] = load_settings(shared, {"outdir": outdir, "corpus": reading | given})
    return each


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which of several corpora an error is about."""
    try:
        yield
    except TermKernelError as error:
        if not name:
            raise
        message = str(error)
        if message.startswith("corpus."):
            raise TermKernelError(f"corpora.{name}.{message.removeprefix('corpus.')}") from None
        raise TermKernelError(f"corpora.{name}: {message}") from None


def _check_name(name: str, earlier: list[str]) -> None:
    if not re.fullmatch(CORPUS_NAME, name) or len(name) > 60:
        raise TermKernelError("a name has up to 60 letters, digits, spaces and _ . + -")
    if re.fullmatch(RESERVED, name, re.IGNORECASE) or name.casefold() in map(str.casefold, earlier):
        raise TermKernelError("its folder would have the name of another result. Rename it.")


def _meant(name: str, corpus: CorpusSettings) -> str | None:
    """`trec: {}` is trec. Reuters must be asked for too, or its scores would get another's name."""
    if corpus.name or name.casefold() in corpus_names():
        return corpus.name or name
    if "reuters" in name.casefold() or corpus.model_fields_set & {"split", "edition", "reuters"}:
        return None
    known = ", ".join(corpus_names())
    raise TermKernelError(f"it needs a path, or the name of a public corpus: {known}.")
