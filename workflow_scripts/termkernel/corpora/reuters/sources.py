"""Which edition a run gets, and from where."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from termkernel.corpora.download import download, without_password
from termkernel.corpora.reuters import conda_forge
from termkernel.corpora.reuters.bundle import write_bundle
from termkernel.corpora.reuters.conda_forge import remove_leftovers
from termkernel.corpora.reuters.copies import HOW_TO_NAME_A_COPY, NLTK_PLACES, unusable
from termkernel.corpora.reuters.editions import TITLES, Content, Edition, check_split, offers
from termkernel.corpora.reuters.reading import check_content, read_archive, read_copy
from termkernel.errors import TermKernelError
from termkernel.io.cache import cache_folder
from termkernel.io.saving import atomic_path

log = logging.getLogger(__name__)


# The official download is kept as it came, tar.gz or zip, so that its own checksum still counts.
CACHED_NAMES: dict[Edition, str] = {"official": "official.archive", "aptemod": "aptemod.zip"}

SYSTEM_PREFIXES = (sys.prefix, "/usr", "/usr/local")


class Requirement(NamedTuple):
    """The edition that a run is bound to."""

    edition: Edition
    reason: str  # why, and how to change that


def obtain(
    target: Path,
    *,
    named: Path | None,
    edition: Literal["auto", "official", "aptemod"],
    began_with: str | None,
    split: str,
    urls: Sequence[str],
    verify: bool,
    conda_fallback: bool,
) -> str:
    """Write the corpus to `target` as a bundle, and return its edition.

    A `named` copy is the only source if there is one. Otherwise the official edition comes from
    the cache or from `urls`, and failing that ApteMod from NLTK's data or from conda-forge.
    With `edition="auto"`, the edition that the outdir `began_with` is binding.
    """
    required = _requirement(edition, began_with)
    check_split(split, required.edition if required else "official")
    if named is not None:
        content = _read_named(named, required, verify)
        check_split(split, content.edition)
    else:
        content = _find(required, split, urls, verify, conda_fallback)
    if not content.verified:
        log.warning("The corpus differs from the published %s.", TITLES[content.edition])
    write_bundle(content, target)
    return content.edition


def _requirement(edition: Edition | Literal["auto"], began_with: str | None) -> Requirement | None:
    if edition != "auto":
        return Requirement(edition, f"corpus.edition asks for the {TITLES[edition]}.")
    if began_with is None:
        return None
    for known, title in TITLES.items():
        if known == began_with:
            reason = f"This outdir began with the {title}, and editions never mix."
            return Requirement(known, f"{reason} Set corpus.edition, or use another outdir.")
    raise TermKernelError(
        f"This outdir records an unknown edition, '{began_with}'. "
        "Set corpus.edition, or use another outdir."
    )


def _read_named(path: Path, required: Requirement | None, verify: bool) -> Content:
    try:
        content = read_copy(path)
        check_content(content, content.edition, verify)
    except TermKernelError as error:
        raise unusable(path, error) from error
    if required and content.edition != required.edition:
        raise TermKernelError(f"{path} is the {TITLES[content.edition]}. {required.reason}")
    log.info("Using the %s from %s", TITLES[content.edition], path)
    return content


def _find(
    required: Requirement | None,
    split: str,
    urls: Sequence[str],
    verify: bool,
    conda_fallback: bool,
) -> Content:
    search = Search(cache_folder() / "reuters", verify)
    remove_leftovers(search.cache)
    edition = required.edition if required else None

    if edition != "aptemod" and (
        content := search.in_cache("official") or search.at_addresses(urls)
    ):
        return content

    # A run that is bound to ApteMod may use its earlier download even with the fallback off.
    if edition == "aptemod" and not conda_fallback and (content := search.in_cache("aptemod")):
        return content

    if not offers("aptemod", split):
        search.failures.append(f"ApteMod edition: not tried, as it has no {split} (corpus.split)")
    elif not conda_fallback:
        search.failures.append("ApteMod edition: not tried, as corpus.conda_fallback is false")
    elif edition != "official" and (
        content := search.in_cache("aptemod") or search.in_nltk_folders() or search.on_conda_forge()
    ):
        if edition is None:
            log.warning(
                "The official edition is out of reach, so this outdir uses ApteMod, which has "
                "only the ModApte documents of 90 topics."
            )
        return content

    lines = ["Could not get Reuters-21578.", *(f"  {failure}" for failure in search.failures)]
    if required:
        lines.append(required.reason)
    raise TermKernelError("\n".join([*lines, HOW_TO_NAME_A_COPY]))


class Search:
    """Tries one source after another, and remembers why each one failed."""

    def __init__(self, cache: Path, verify: bool) -> None:
        self.cache = cache
        self.verify = verify
        self.failures: list[str] = []

    def in_cache(self, edition: Edition) -> Content | None:
        path = self._cached(edition)
        if not os.access(path, os.F_OK):
            return None
        # Only verified content is ever cached, so anything else there is damage.
        return self._attempt(str(path), partial(_read, path, edition, verify=True))

    def at_addresses(self, urls: Sequence[str]) -> Content | None:
        if not urls:
            self.failures.append("official edition: corpus.urls is empty")
        for url in urls:
            shown = without_password(url)
            log.info("Downloading Reuters-21578 from %s", shown)
            if content := self._attempt(shown, partial(self._download, url)):
                return content
        return None

    def in_nltk_folders(self) -> Content | None:
        copies = nltk_copies()
        if not copies:
            self.failures.append("NLTK's data folders: none has the corpus")
        for path in copies:
            if content := self._attempt(str(path), partial(_read, path, "aptemod", self.verify)):
                return content
        return None

    def on_conda_forge(self) -> Content | None:
        return self._attempt("conda-forge", self._install)

    def _attempt(self, source: str, fetch: Callable[[], Content]) -> Content | None:
        try:
            content = fetch()
        except (TermKernelError, OSError) as error:
            log.info("Cannot use %s: %s", source, error)
            self.failures.append(f"{source}: {error}")
            return None
        log.info("Using the %s from %s", TITLES[content.edition], source)
        return content

    def _download(self, url: str) -> Content:
        archive = download(url)
        content = check_content(read_archive(archive), "official", self.verify)
        if content.verified:
            with self._keeping(), atomic_path(self._cached("official")) as scratch:
                scratch.write_bytes(archive)
        return content

    def _install(self) -> Content:
        with conda_forge.sole_installer(self.cache):
            with suppress(TermKernelError):  # The run that we waited for may have fetched it.
                return _read(self._cached("aptemod"), "aptemod", verify=True)
            content = check_content(conda_forge.install_aptemod(self.cache), "aptemod", self.verify)
            if content.verified:
                with self._keeping():
                    write_bundle(content, self._cached("aptemod"))
            return content

    def _cached(self, edition: Edition) -> Path:
        return self.cache / CACHED_NAMES[edition]

    @contextmanager
    def _keeping(self) -> Iterator[None]:
        """A full or read-only cache is no reason to throw a good download away."""
        try:
            yield
        except OSError as error:
            log.warning("Cannot cache the corpus (%s). TERMKERNEL_CACHE moves the cache.", error)


def _read(path: Path, edition: Edition, verify: bool) -> Content:
    return check_content(read_copy(path), edition, verify)


def nltk_copies() -> list[Path]:
    """Return the Reuters folders and zips in NLTK's usual data folders, `NLTK_DATA` first."""
    chosen = [folder for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    folders = [Path(folder).expanduser() for folder in (*chosen, "~/nltk_data")]
    for prefix in filter(None, (os.environ.get("CONDA_PREFIX"), *SYSTEM_PREFIXES)):
        folders += [Path(prefix, middle, "nltk_data") for middle in ("", "share", "lib")]
    places = dict.fromkeys(folder / place for folder in folders for place in NLTK_PLACES)
    # Unlike Path.exists, this does not raise for a folder that the user may not enter.
    return [place for place in places if os.access(place, os.F_OK)]
