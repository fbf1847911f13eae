"""Each job's one param: the settings it reads, and digests of its code and of the jobs before it.

Snakemake reruns a job when its param changes. The digest of earlier jobs carries a change across
an intermediate file that has been deleted, whose own param Snakemake no longer compares.
"""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from termkernel import __version__
from termkernel.corpus.fingerprint import fingerprint
from termkernel.corpus.reuters import copies
from termkernel.experiment.samples import rung_below
from termkernel.settings.automatic import complete, departures_from_study, fill
from termkernel.settings.definitions import check_definitions, define_method, twin_of
from termkernel.settings.method import Method, View
from termkernel.settings.schema import Settings
from termkernel.storage.digest import digest
from termkernel.views.encoder_files import find_encoder, require_extra
from termkernel.weighting import registry
from termkernel.workflow import survey
from termkernel.workflow.digest import code_digest, plugin_digest, version
from termkernel.workflow.ownership import Ownership


def job(
    script: str, settings: dict[str, Any], after: Sequence[object] = (), modules: Sequence[str] = ()
) -> str:
    fields = {"settings": settings, "code": code_digest(script, *modules), "after": digest(after)}
    return json.dumps(fields, sort_keys=True)


def _weighting_code(view: View) -> str:
    plugin = registry.plugin_file(name := view.weighting["weighting"])
    return plugin_digest(plugin) if plugin else code_digest(None, registry.module_name(name))


class Plan:
    """The methods named after rules take that rule's wildcards and return its param."""

    def __init__(self, settings: Settings) -> None:
        settings = complete(settings)
        check_definitions(settings)
        self.methods = {name: define_method(name, settings) for name in settings.methods}
        self._twins = {name: twin for name in self.methods if (twin := twin_of(name, settings))}
        self.active = list(self.methods if settings.sampling == "active" else self._twins)
        views = [view for method in self.methods.values() for view in method.views]
        self.pooled = {view.name: view for view in views if view.pooled}
        self._tokenisers = {digest(t): t for m in self.methods.values() for t in m.tokenisers}
        self.embedding = [name for name, method in self.methods.items() if method.needs_embeddings]
        if self.embedding:
            require_extra()

        self.on_reuters = not settings.corpus.path
        self.parser = "parse_reuters" if self.on_reuters else "parse_own_corpus"
        self.overview: dict[str, Any] = {}
        if not self.on_reuters:
            self._content = list(map(fingerprint, settings.corpus.data_paths()))
            self.overview = survey.survey(settings, self._content)
            scheme = {"scheme": self.overview["scheme"]}
            settings = fill(
                settings, {"sample_sizes": self.overview["ladder"], "evaluation": scheme}
            )
        sizes: list[Any] = list(set(settings.sample_sizes))
        self.sizes = [*sorted(size for size in sizes if size != "all"), *{"all"} & set(sizes)]
        self.settings = settings.model_copy(update={"sample_sizes": self.sizes})
        self.outdir = Path(settings.outdir).expanduser()
        self.ownership = Ownership(self.outdir)

    @property
    def untracked(self) -> dict[str, dict[str, Any]]:
        """Per script, the settings that cannot change its result."""
        sources = self.settings.corpus.model_dump(
            include={"edition", "split", "urls", "conda_fallback"}
        )
        record = str(self._source_record)
        return {
            "download_reuters": {**sources, "named": self._named_copy, "record": record},
            "choose_samples": {"cache_size": self.settings.svm.cache_size},
            "train_models": {"cache_size": self.settings.svm.cache_size},
        }

    def counts_file(self, tokeniser: dict[str, Any]) -> str:
        usual = tokeniser == self.settings.tokeniser.model_dump()
        return "counts.npz" if usual else f"counts/{digest(tokeniser)}.npz"

    def download(self) -> str:
        settings = {"request": self._request, "verify": self.settings.corpus.verify}
        return job("download_reuters", settings)

    def parse(self) -> str:
        if self.on_reuters:
            return job(self.parser, {"split": self.settings.corpus.split}, [self.download()])
        return job(self.parser, {"files": self.settings.corpus.own_files()}, self._content)

    def count(self, tokeniser: str = "") -> str:
        options = self._tokenisers.get(tokeniser, self.settings.tokeniser.model_dump())
        return job("count_terms", {"tokeniser": options}, [self.parse()])

    def partition(self) -> str:
        arguments = survey.design_arguments(self.settings, self.settings.evaluation.scheme)
        return job("partition_corpus", {"arguments": arguments}, [self.parse()])

    def split(self, size: str) -> str:
        settings = self.settings.model_dump(include={"sampling", "repeats", "seed"})
        settings["size"] = size if size == "all" else int(size)
        return job("draw_samples", settings, [self.partition()])

    def chooses(self, method: str, size: object) -> bool:
        return method in self.active and size != "all"

    @cache  # noqa: B019 (the plan lives as long as the process)
    def choose(self, method: str, size: str) -> str:
        defined, earlier = self.methods[method], rung_below(int(size))
        settings = self.settings.model_dump(include={"repeats", "seed"}) | {"size": int(size)}
        start = self.choose(method, str(earlier)) if earlier else self.partition()
        return self._fitting("choose_samples", defined, "all", settings, [start])

    def decompose(self, view: str) -> str:
        pooled = self.pooled[view]
        settings = {"kind": pooled.kind, "options": pooled.options}
        after = [*self._counted(pooled), self.partition()]
        return job("decompose_pool", settings, after, [pooled.module])

    def fetch_encoder(self) -> str:
        return job(
            "fetch_encoder",
            self.settings.encoder.model_dump(exclude={"max_tokens"}),
            [self._encoder],
        )

    def embed(self, method: str, size: str) -> str:
        source, tokens = self.methods[method].unlabelled_source, self.settings.encoder.max_tokens
        store = digest([self.fetch_encoder(), tokens, code_digest("embed_documents")])
        settings = {"max_tokens": tokens, "store": store, "unlabelled": source}
        settings["class_names"] = self.methods[method].parameters.get("class_names", False)
        return job("embed_documents", settings, [self._samples(method, size)])

    def weights(self, method: str, size: str) -> str:
        view = self.methods[method].views[0]
        after = [*self._counted(view), self._samples(method, size), _weighting_code(view)]
        settings = {"kind": view.kind, "options": view.options, "weighting": view.weighting}
        return job("compute_weights", {**settings, "pooled": view.pooled}, after, [view.module])

    @cache  # noqa: B019 (the plan lives as long as the process)
    def train(self, method: str, size: str) -> str:
        defined, after = self.methods[method], [self._samples(method, size)]
        if defined.views[0].has_terms:
            after.append(self.weights(method, size))
        return self._fitting("train_models", defined, size, {}, after)

    def evaluate(self, method: str, size: str) -> str:
        return job("evaluate_decisions", {}, [self.train(method, size)])

    def summary(self, script: str, **settings: Any) -> Callable[[Any], str]:
        """The param of a rule that follows every cell."""
        return lambda wildcards: job(script, settings, self._cells)

    @property
    def marks(self) -> dict[str, Any]:
        """What the methods had beyond their samples' labels."""
        drawn = self.methods.keys() - self.active
        return {
            "unlabelled_text": {
                name: method.unlabelled_text or ("pool" if name in self.active else None)
                for name, method in self.methods.items()
            },
            "active": {n: t if (t := self._twins.get(n)) in drawn else None for n in self.active},
        }

    @property
    def departures(self) -> list[str] | None:
        """How a run on Reuters differs from the study's protocol; None on another corpus."""
        if not self.on_reuters:
            return None
        shipped = self.settings.model_copy(update={"definitions": {}})
        changed = (
            f"definitions.{name}"
            for name, method in self.methods.items()
            if name in ("T", "CW", "EW", "TS") and method != define_method(name, shipped)
        )
        return [*departures_from_study(self.settings), *changed]

    @property
    def resolved(self) -> dict[str, Any]:
        """The settings that decide the results, and the methods in full."""
        untracked = {"reuters", "urls", "conda_fallback", "edition"}
        config = self.settings.model_dump(exclude={"corpus": untracked, "svm": {"cache_size"}})
        return {
            "config": config,
            "methods": {name: asdict(method) for name, method in self.methods.items()},
            "launched_with": {"termkernel": __version__, "snakemake": version("snakemake")},
        }

    @cached_property
    def _cells(self) -> list[str]:
        return [self.evaluate(name, str(size)) for name in self.methods for size in self.sizes]

    def _samples(self, method: str, size: str) -> str:
        return self.choose(method, size) if self.chooses(method, size) else self.split(size)

    def _fitting(
        self, script: str, method: Method, embedded: str, settings: dict[str, Any], after: list[str]
    ) -> str:
        """A job that fits a method, with the embeddings of one size."""
        after = [*after, *self._counted(method), *map(_weighting_code, method.views)]
        after += [self.decompose(view.name) for view in method.views if view.pooled]
        if method.needs_embeddings:
            after.append(self.embed(method.name, embedded))
        modules = [method.learner_module, *(view.module for view in method.views)]
        return job(script, {"method": asdict(method), **settings}, after, modules)

    def _counted(self, user: Method | View) -> list[str]:
        return [self.count(digest(tokeniser)) for tokeniser in user.tokenisers]

    @cached_property
    def _encoder(self) -> str | None:
        """A folder's content. An encoder on the Hub is known by its name alone."""
        encoder = self.settings.encoder
        is_folder = Path(encoder.model).expanduser().is_dir()
        source = find_encoder(**encoder.model_dump()) if is_folder else None
        return source and digest([source.sha256(), source.prompt, source.pooling])

    @property
    def _named_copy(self) -> str | None:
        return os.environ.get("TERMKERNEL_REUTERS") or self.settings.corpus.reuters

    @property
    def _source_record(self) -> Path:
        return self.outdir / "work" / "source.json"

    @cached_property
    def _request(self) -> dict[str, Any]:
        """What is asked of `download`; an earlier request stands as long as its answer will do."""
        edition, named = self.settings.corpus.edition, self._named_copy
        content = copies.fingerprint(Path(named).expanduser()) if named else None
        if self._source_record.exists():
            record = json.loads(self._source_record.read_bytes())
            earlier = record["request"]
            if edition in ("auto", record["edition"]) and content in (None, earlier["content"]):
                return earlier
        return {"edition": edition, "content": content}
