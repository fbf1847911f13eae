"""Each job's one param: the settings it reads, and digests of its code and of the jobs before it.

Snakemake reruns a job when its param changes. The digest of earlier jobs carries a change across
an intermediate file that has been deleted, whose own param Snakemake no longer compares.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from termkernel import __version__
from termkernel.config.method import AUTOMATIC, Method, View
from termkernel.config.schema import Settings
from termkernel.corpora.reuters import copies
from termkernel.data.fingerprint import fingerprint
from termkernel.experiment.grid import Grid
from termkernel.experiment.samples import rung_below
from termkernel.experiment.scheme import design_arguments
from termkernel.features.encoders.files import bert_files, find_encoder
from termkernel.features.encoders.hub import own_folder
from termkernel.features.encoders.language import CANDIDATES
from termkernel.io.digest import content_digest, digest
from termkernel.io.saving import write_json
from termkernel.learners.registry import learner_module
from termkernel.plugins import existing_file, plugin_file
from termkernel.weighting import registry
from termkernel.workflow.digest import code_digest, plugin_digest, version
from termkernel.workflow.outdir import Ownership
from termkernel.workflow.survey import survey


def job(
    script: str, settings: dict[str, Any], after: Sequence[object] = (), modules: Sequence[str] = ()
) -> str:
    code = code_digest(script, *modules)
    fields = {"script": script, "settings": settings, "code": code, "after": digest(after)}
    return json.dumps(fields, sort_keys=True)


def _weighting_code(view: View) -> str:
    plugin = plugin_file(name := view.weighting["weighting"])
    return plugin_digest(plugin) if plugin else code_digest(None, registry.module_name(name))


def _content_of_folders(encoder: dict[str, Any]) -> str:
    """Of those that the encoder may be read from. One on the Hub is known by its name alone."""
    if (model := encoder["model"]) != AUTOMATIC:
        return digest(find_encoder(**encoder).described()) if own_folder(model) else ""
    # A candidate that is not chosen need not be whole.
    folders = filter(None, map(own_folder, CANDIDATES))
    return content_digest((name, each / name) for each in folders for name in bert_files(each))


class Plan(Grid):
    """The methods named after rules take that rule's wildcards and return its param."""

    def __init__(self, settings: Settings, name: str = "", in_job: bool = False) -> None:
        """A cluster job parses the Snakefile again, and takes the run's word for the corpus."""
        self.outdir = Path(settings.outdir).expanduser()
        self._in_job = in_job
        self._corpus = settings.corpus
        super().__init__(settings, lambda complete: survey(complete, self.content), name)
        views = [view for method in self.methods.values() for view in method.views]
        self.pooled = {view.name: view for view in views if view.is_prepared}
        self.weighted = [name for name, method in self.methods.items() if method.has_weights_file]
        self._tokenisers = {digest(t): t for m in self.methods.values() for t in m.tokenisers}
        self.ownership = Ownership(self.outdir)
        self.parse()  # finds a missing corpus now, and not inside Snakemake's DAG

    @cached_property
    def content(self) -> list[str]:
        """Digests of the user's files, or of a named copy of Reuters."""
        if self._in_job and self._content_record.exists():
            return json.loads(self._content_record.read_bytes())
        if self._corpus.is_reuters and (named := self._corpus.reuters_in_use):
            return [copies.fingerprint(Path(named).expanduser())]
        return list(map(fingerprint, [*self._corpus.data_paths(), *self._corpus.vector_files()]))

    def is_described_by(self, description: dict[str, Any]) -> bool:
        """Whether an earlier run's description is of this corpus."""
        if self.overview:
            return description["checksum"] == self.overview["checksum"]
        if self.public:
            return description["name"] == str(self._corpus.name).casefold()
        return description["split"] == self._corpus.split

    def start(self) -> None:
        self.ownership.renew()
        write_json(self._content_record, self.content)

    @property
    def untracked(self) -> dict[str, dict[str, Any]]:
        """By a job's script or its log: the settings that cannot change its result."""
        sources = self._corpus.model_dump(include={"edition", "split", "urls", "conda_fallback"})
        sources |= {"named": self._corpus.reuters_in_use, "record": str(self._source_record)}
        mirror, cache_size = self._corpus.mirror_in_use, self.settings.svm.cache_size
        return {
            str(self.outdir / "logs/download.log"): {"mirror": mirror} if self.public else sources,
            **{script: {"cache_size": cache_size} for script in ("choose_samples", "train_models")},
        }

    def counts_file(self, tokeniser: dict[str, Any]) -> str:
        usual = tokeniser == self.settings.tokeniser.model_dump()
        return "counts.npz" if usual else f"counts/{digest(tokeniser)}.npz"

    def download(self) -> str:
        if self.public:
            return job("download_public", {"entry": {k: self.public[k] for k in ("at", "files")}})
        return job("download_reuters", {"request": self._request, "verify": self._corpus.verify})

    @cache  # noqa: B019 (the plan lives as long as the process)
    def parse(self) -> str:
        if self._corpus.path:
            return job("parse_own_corpus", {"files": self._corpus.own_files()}, self.content)
        if self.public:
            settings = {"name": str(self._corpus.name).casefold(), "entry": self.public}
            return job("parse_public", settings, [self.download()])
        return job("parse_reuters", {"split": self._corpus.split}, [self.download()])

    def count(self, tokeniser: str = "") -> str:
        options = self._tokenisers.get(tokeniser, self.settings.tokeniser.model_dump())
        return job("count_terms", {"tokeniser": options}, [self.parse()])

    def partition(self) -> str:
        arguments = design_arguments(self.settings, self.settings.evaluation.scheme)
        return job("partition_corpus", {"arguments": arguments}, [self.parse()])

    def split(self, size: str) -> str:
        settings = self.settings.model_dump(include={"sampling", "repeats", "seed"})
        settings["size"] = int(size) if size.isdigit() else size
        return job("draw_samples", settings, [self.partition()])

    @cache  # noqa: B019 (the plan lives as long as the process)
    def choose(self, method: str, size: str) -> str:
        defined = self.methods[method]
        earlier = rung_below(int(size))
        settings = self.settings.model_dump(include={"repeats", "seed"}) | {"size": int(size)}
        start = self.choose(method, str(earlier)) if earlier else self.partition()
        return self._fitting("choose_samples", defined, "all", settings, [start])

    def decompose(self, view: str) -> str:
        pooled = self.pooled[view]
        settings = {"kind": pooled.kind, "options": pooled.options}
        after = [*self._counted(pooled), self.partition()]
        return job("decompose_pool", settings, after, [pooled.module])

    @cache  # noqa: B019 (the plan lives as long as the process)
    def fetch_encoder(self, method: str) -> str:
        defined = self.methods[method]
        after = [_content_of_folders(each) for each in defined.encoders]
        if defined.chooses_encoders:
            after.append(self.partition())
        spoken = f"On {self.name}, {method}" if self.name else method
        return job("fetch_encoder", {"method": spoken, "asked": defined.encoders}, after)

    def embed(self, method: str, size: str) -> str:
        defined = self.methods[method]
        settings = {
            "code": code_digest("embed_documents"),
            "unlabelled": defined.unlabelled_source,
            "class_names": defined.reads_class_texts(has_list=self._corpus.classes is not None),
        }
        after = [self.fetch_encoder(method), self._samples(method, size)]
        return job("embed_documents", settings, after)

    def weights(self, method: str, size: str) -> str:
        view = self.methods[method].views[0]
        after = [*self._counted(view), self._samples(method, size), _weighting_code(view)]
        settings = {"kind": view.kind, "options": view.options, "weighting": view.weighting}
        return job("compute_weights", {**settings, "pooled": view.pooled}, after, [view.module])

    @cache  # noqa: B019 (the plan lives as long as the process)
    def train(self, method: str, size: str) -> str:
        defined = self.methods[method]
        after = [self._samples(method, size)]
        if defined.has_weights_file:
            after.append(self.weights(method, size))
        return self._fitting("train_models", defined, size, {}, after)

    def evaluate(self) -> str:
        return job("evaluate_decisions", {}, self._cells)

    def aggregate(self) -> str:
        settings = {"title": self.title, "too_large": self.too_large, **self.marks}
        return job("aggregate_scores", settings, [self.evaluate()])

    def compare(self) -> str:
        settings = {"baseline": self.settings.evaluation.baseline, "seed": self.settings.seed}
        return job("compare_methods", settings, self._cells)

    def table(self) -> str:
        return job("write_tables", {}, [self.aggregate(), self.compare()])

    def plot(self) -> str:
        look = self.settings.plot
        settings = look.model_dump() | {"published": look.published and self.departures == []}
        return job("plot_curves", settings, [self.aggregate(), self.compare()])

    def provenance(self) -> str:
        """The settings that decide the results, and the methods in full."""
        untracked = {"reuters", "urls", "conda_fallback", "edition", "mirror"}
        left_out: Any = {"corpus": untracked, "svm": {"cache_size"}, "corpora": True}
        settings = {
            "config": self.settings.model_dump(exclude=left_out),
            "methods": {name: asdict(method) for name, method in self.methods.items()},
            "launched_with": {"termkernel": __version__, "snakemake": version("snakemake")},
        }
        return job("record_provenance", settings, self._cells)

    def report(self) -> str:
        settings = {"departures": self.departures, **self.settings.report.model_dump()}
        return job("write_report", settings, [self.aggregate(), self.compare()])

    @cached_property
    def _cells(self) -> list[str]:
        return [self.train(name, str(size)) for name, size in self.cells]

    def _samples(self, method: str, size: str) -> str:
        return self.choose(method, size) if self.chooses(method, size) else self.split(size)

    def _fitting(
        self, script: str, method: Method, embedded: str, settings: dict[str, Any], after: list[str]
    ) -> str:
        """A job that fits a method, with the embeddings of one size."""
        after = [*after, *self._counted(method), *map(_weighting_code, method.views)]
        after += [self.decompose(view.name) for view in method.views if view.is_prepared]
        after += [plugin_digest(existing_file(name, "own")) for name in method.own_functions]
        if method.encoders:
            after.append(self.embed(method.name, embedded))
        modules = [learner_module(method.learner), *(view.module for view in method.views)]
        return job(script, {"method": asdict(method), **settings}, after, modules)

    def _counted(self, user: Method | View) -> list[str]:
        return [self.count(digest(tokeniser)) for tokeniser in user.tokenisers]

    @property
    def _content_record(self) -> Path:
        return self.outdir / "work" / "content.json"

    @property
    def _source_record(self) -> Path:
        return self.outdir / "work" / "source.json"

    @cached_property
    def _request(self) -> dict[str, Any]:
        """What is asked of `download`; an earlier request stands as long as its answer will do."""
        edition = self._corpus.edition
        content = next(iter(self.content), None)
        if self._source_record.exists():
            record = json.loads(self._source_record.read_bytes())
            earlier = record["request"]
            if edition in ("auto", record["edition"]) and content in (None, earlier["content"]):
                return earlier
        return {"edition": edition, "content": content}
