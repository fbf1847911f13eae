"""Which edition a run gets, and from where."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from termkernel.corpus.reuters.bundle import write_bundle
from termkernel.corpus.reuters.conda_forge import remove_leftovers
from termkernel.corpus.reuters.copies import HOW_TO_NAME_A_COPY, unusable
from termkernel.corpus.reuters.editions import TITLES, Content, Edition
from termkernel.corpus.reuters.reading import check_content, read_copy
from termkernel.corpus.reuters.search import Search
from termkernel.corpus.reuters.splits import check_split, offers
from termkernel.errors import TermKernelError
from termkernel.storage.cache import cache_folder

log = logging.getLogger(__name__)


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
