"""Looking for the corpus when the user has named no copy."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from termkernel.corpus.download import download, without_password
from termkernel.corpus.reuters import conda_forge
from termkernel.corpus.reuters.bundle import write_bundle
from termkernel.corpus.reuters.editions import TITLES, Content, Edition
from termkernel.corpus.reuters.nltk_folders import nltk_copies
from termkernel.corpus.reuters.reading import check_content, read_archive, read_copy
from termkernel.errors import TermKernelError
from termkernel.storage.atomic import atomic_path

log = logging.getLogger(__name__)

# The official download is kept as it came, tar.gz or zip, so that its own checksum still counts.
CACHED_NAMES: dict[Edition, str] = {"official": "official.archive", "aptemod": "aptemod.zip"}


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
