"""One corpus's jobs: what each is given, and the digest that decides whether it runs again.

A job's digest covers its code, its params, and the digests of the jobs before it. Snakemake
compares params too, but without their names, and not those of a file that has been deleted.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from termkernel import __version__
from termkernel.config.method import AUTOMATIC, EncoderOptions, Method, TokeniserOptions, View
from termkernel.config.schema import Settings
from termkernel.corpora.reuters import copies
from termkernel.data.fingerprint import fingerprint
from termkernel.experiment.grid import Grid
from termkernel.experiment.samples import rung_below
from termkernel.experiment.scheme import design_arguments, reading_arguments
from termkernel.features.encoders.files import bert_files, find_encoder
from termkernel.features.encoders.hub import own_folder
from termkernel.features.encoders.language import CANDIDATES
from termkernel.io.digest import content_digest, digest
from termkernel.learners.registry import find_learner, learner_module
from termkernel.methods.views import define_tokeniser
from termkernel.plugins import existing_file, plugin_file
from termkernel.weighting import registry
from termkernel.workflow.digest import code_digest, plugin_digest, plugin_files, version
from termkernel.workflow.survey import essentials, survey


def job(
    script: str, params: object, after: Sequence[object] = (), modules: Sequence[str] = ()
) -> str:
    """`modules` are those that the script imports by name."""
    return digest([code_digest(script, *modules), params, after])


def _weighting_code(view: View) -> str:
    return "".join(
        code_digest(None, registry.module_name(score))
        if isinstance(score, str)
        else _own_code(score.function)
        for score in view.weighting.scores
    )


def _own_code(function: Any) -> str:
    return plugin_digest(existing_file(function, "own"))


def _name_of(tokeniser: TokeniserOptions) -> str:
    return digest(asdict(tokeniser))


def _content_of_folders(encoder: EncoderOptions) -> str:
    """Of those that the encoder may be read from. One on the Hub is known by its name alone."""
    if (model := encoder.model) != AUTOMATIC:
        return digest(find_encoder(**vars(encoder)).described()) if own_folder(model) else ""
    # A candidate that is not chosen need not be whole.
    folders = filter(None, map(own_folder, CANDIDATES))
    return content_digest((name, each / name) for each in folders for name in bert_files(each))


def _as_recorded(method: Method) -> dict[str, Any]:
    """In a definition's words, and without the keys that its learner does not read."""
    recorded = asdict(method)
    has_kernels = find_learner(method.learner).has_kernels
    for view in recorded["views"]:
        view["share"] = view.pop("kernel_weight")
        if not has_kernels or view["kernel"] == "linear":
            del view["sigma"], view["sigma_factor"]
        if not has_kernels:
            del view["kernel"]
    return recorded


class Plan(Grid):
    """A method that is named after a rule takes that rule's wildcards and returns the digest."""

    def __init__(
        self, settings: Settings, name: str = "", handed: dict[str, Any] | None = None
    ) -> None:
        """A cluster job is `handed` the run's `handover`, and reads none of the user's data."""
        self.outdir = Path(settings.outdir).expanduser()
        self._corpus = settings.corpus
        self._handed = handed
        super().__init__(settings, self._survey, name)
        views = [view for method in self.methods.values() for view in method.views]
        self.pooled = {view.name: view for view in views if view.is_prepared}
        self.weighted = [name for name, method in self.methods.items() if method.has_weights_file]
        self._tokenisers = {_name_of(t): t for m in self.methods.values() for t in m.tokenisers}

    def handover(self) -> dict[str, Any]:
        """All that comes from the user's data, as far as a cluster job's params depend on it."""
        return {
            "overview": essentials(self.overview),
            "parse": self.parse(),
            "partition": self.partition(),
            "machine_labels": self.machine_labels(),
            "fetch_encoder": {method: self.fetch_encoder(method) for method in self.embedding},
        }

    def is_described_by(self, description: dict[str, Any]) -> bool:
        """Whether an earlier run's description is of this corpus."""
        if self.overview:
            return description["checksum"] == self.overview["checksum"]
        if self.public:
            return description["name"] == str(self._corpus.name).casefold()
        return description["split"] == self._corpus.split

    def counts_file(self, tokeniser: TokeniserOptions) -> str:
        is_usual = tokeniser == define_tokeniser(self.settings)
        return "counts.npz" if is_usual else f"counts/{_name_of(tokeniser)}.npz"

    # What the jobs are given, in the order of the rules.

    @property
    def source(self) -> str:
        return "own" if self._corpus.path else "public" if self.public else "reuters"

    @cached_property
    def request(self) -> dict[str, Any]:
        """What is asked of `download`; an earlier request stands as long as its answer will do."""
        if self.public:
            return {key: self.public[key] for key in ("at", "files")}
        request = {"edition": self._corpus.edition, "content": next(iter(self._content), None)}
        if (path := self.outdir / "work" / "source.json").exists():
            record = json.loads(path.read_bytes())
            same_content = request["content"] in (None, record["request"]["content"])
            if same_content and request["edition"] in ("auto", record["edition"]):
                request = record["request"]
        return request | {"verify": self._corpus.verify}

    @property
    def origins(self) -> dict[str, Any]:
        """Where `download` may look. That cannot change what it gets."""
        if self.public:
            return {"mirror": self._corpus.mirror_in_use}
        origins = self._corpus.model_dump(include={"edition", "split", "urls", "conda_fallback"})
        return origins | {"named": self._corpus.reuters_in_use}

    @property
    def reading(self) -> dict[str, Any]:
        if self._corpus.path:
            return reading_arguments(self.settings)
        if self.public:
            return {"name": str(self._corpus.name).casefold(), "entry": self.public}
        return {"split": self._corpus.split}

    def tokeniser(self, name: str = "") -> dict[str, Any]:
        """A view's own is named by its digest."""
        return asdict(self._tokenisers.get(name) or define_tokeniser(self.settings))

    @cached_property
    def protocol(self) -> dict[str, Any]:
        return design_arguments(self.settings, self.settings.evaluation.scheme)

    def pooled_view(self, name: str) -> dict[str, Any]:
        view = self.pooled[name]
        return {"kind": view.kind, "options": asdict(view.options)}

    def asked_encoders(self, method: str) -> dict[str, Any]:
        spoken = f"On {self.name}, {method}" if self.name else method
        defined = self.methods[method]
        class_names = defined.reads_class_texts(has_list=True)
        encoders = list(map(asdict, defined.encoders))
        return {"method": spoken, "encoders": encoders, "class_names": class_names}

    def beyond_samples(self, method: str) -> dict[str, Any]:
        """The texts that a method reads beside its samples and the test documents."""
        defined = self.methods[method]
        class_names = defined.reads_class_texts(has_list=self._corpus.classes is not None)
        return {
            "unlabelled": defined.unlabelled_source,
            "class_names": class_names,
            "machine_labels": defined.machine_labels,
        }

    def weighted_view(self, method: str) -> dict[str, Any]:
        """As far as M depends on it, so that a change of kernel leaves the weights."""
        view = self.methods[method].views[0]
        fitting = {"kind": view.kind, "options": asdict(view.options), "pooled": view.pooled}
        return fitting | {"weighting": asdict(view.weighting)}

    def definition(self, method: str) -> dict[str, Any]:
        return asdict(self.methods[method])

    @property
    def about(self) -> dict[str, Any]:
        return {"title": self.title, "too_large": self.too_large, **self.marks}

    @property
    def shows_published(self) -> bool:
        return self.settings.plot.published and self.departures == []

    @cached_property
    def launch(self) -> dict[str, Any]:
        """The settings that decide the results, the methods in full, and the user's own files."""
        untracked = {"reuters", "urls", "conda_fallback", "edition", "mirror"}
        left_out: Any = {"corpus": untracked, "svm": {"cache_size"}, "corpora": True}
        code = (file for plugin in self._plugins for file in plugin_files(plugin))
        return {
            "config": self.settings.model_dump(exclude=left_out),
            "methods": {name: _as_recorded(method) for name, method in self.methods.items()},
            "own_files": sorted({*map(str, self._corpus.input_paths()), *map(str, code)}),
            "launched_with": {"termkernel": __version__, "snakemake": version("snakemake")},
        }

    # The digests.

    def download(self) -> str:
        return job(f"download_{self.source}", self.request)

    @cache  # noqa: B019 (the plan lives as long as the process)
    def parse(self) -> str:
        if self._handed:
            return self._handed["parse"]
        after = self._content if self._corpus.path else [self.download()]
        if digests := self.overview.get("digests"):
            after = [digests["rest"]]
        return job(f"parse_{self.source}", self.reading, after)

    def count(self, tokeniser: str = "") -> str:
        return job("count_terms", self.tokeniser(tokeniser), [self.parse()])

    def partition(self) -> str:
        if self._handed:
            return self._handed["partition"]
        return job("partition_corpus", self.protocol, [self.parse()])

    def machine_labels(self) -> str:
        if self._handed:
            return self._handed["machine_labels"]
        # Without the flag, they are those of an overruled file, and `parse` has its digest.
        after = [self.partition(), self.overview.get("digests")]
        return job("parse_machine_labels", [], after)

    def split(self, size: str) -> str:
        params = [size, self.settings.sampling, self.settings.repeats, self.settings.seed]
        return job("draw_samples", params, [self.partition()])

    @cache  # noqa: B019 (the plan lives as long as the process)
    def choose(self, method: str, size: str) -> str:
        earlier = rung_below(int(size))
        start = self.choose(method, str(earlier)) if earlier else self.partition()
        params = [size, self.settings.repeats, self.settings.seed]
        return self._fitting("choose_samples", method, "all", params, [start])

    def decompose(self, view: str) -> str:
        pooled = self.pooled[view]
        after = [*self._counted(pooled), self.partition()]
        return job("decompose_pool", self.pooled_view(view), after, [pooled.module])

    @cache  # noqa: B019 (the plan lives as long as the process)
    def fetch_encoder(self, method: str) -> str:
        if self._handed:
            return self._handed["fetch_encoder"][method]
        defined = self.methods[method]
        after = [_content_of_folders(each) for each in defined.encoders]
        if defined.chooses_encoders:
            after.append(self.partition())
        return job("fetch_encoder", self.asked_encoders(method), after)

    def embed(self, method: str, size: str) -> str:
        after = [self.fetch_encoder(method), self._samples(method, size)]
        return job("embed_documents", self.beyond_samples(method), after)

    def weights(self, method: str, size: str) -> str:
        view = self.methods[method].views[0]
        after = [*self._counted(view), self._samples(method, size), _weighting_code(view)]
        return job("compute_weights", self.weighted_view(method), after, [view.module])

    @cache  # noqa: B019 (the plan lives as long as the process)
    def train(self, method: str, size: str) -> str:
        after = [self._samples(method, size)]
        if method in self.weighted:
            after.append(self.weights(method, size))
        if self.methods[method].machine_labels:
            after.append(self.machine_labels())
        return self._fitting("train_models", method, size, [], after)

    def evaluate(self) -> str:
        return job("evaluate_decisions", [], self._cells)

    def aggregate(self) -> str:
        return job("aggregate_scores", self.about, [self.evaluate()])

    def compare(self) -> str:
        how = self.settings.evaluation
        params = [how.baseline, how.measure, self.settings.seed]
        return job("compare_methods", params, self._cells)

    def table(self) -> str:
        return job("write_tables", [], self.results)

    def plot(self) -> str:
        params = [self.shows_published, self.settings.plot.dpi, self.settings.plot.width]
        return job("plot_curves", params, self.results)

    def provenance(self) -> str:
        lists = list(map(fingerprint, self._corpus.class_files()))
        answers = self._content if self._corpus.machine_label else []
        return job("record_provenance", self.launch, [*self._cells, *lists, *answers])

    def report(self) -> str:
        params = [self.departures, self.settings.report.model_dump()]
        return job("write_report", params, self.results)

    @property
    def results(self) -> list[str]:
        """Of the jobs that every table, figure and page reads."""
        return [self.aggregate(), self.compare()]

    @cached_property
    def _cells(self) -> list[str]:
        return [self.train(name, str(size)) for name, size in self.cells]

    def _samples(self, method: str, size: str) -> str:
        return self.choose(method, size) if self.chooses(method, size) else self.split(size)

    def _fitting(
        self, script: str, method: str, embedded: str, params: list[Any], after: list[str]
    ) -> str:
        """A job that fits a method, with the embeddings of one size."""
        defined = self.methods[method]
        after = [*after, *self._counted(defined), *map(_weighting_code, defined.views)]
        after += [self.decompose(view.name) for view in defined.views if view.is_prepared]
        after += map(_own_code, defined.own_functions)
        if defined.encoders:
            after.append(self.embed(method, embedded))
        modules = [learner_module(defined.learner), *(view.module for view in defined.views)]
        return job(script, [self.definition(method), *params], after, modules)

    def _counted(self, user: Method | View) -> list[str]:
        return [self.count(_name_of(tokeniser)) for tokeniser in user.tokenisers]

    @property
    def _plugins(self) -> set[Path]:
        """The files that the methods name."""
        methods = self.methods.values()
        names = [name for method in methods for name in method.own_functions]
        return set(filter(None, map(plugin_file, names)))

    @cached_property
    def _content(self) -> list[str]:
        """Digests of the user's files, or of a named copy of Reuters."""
        if self._corpus.is_reuters and (named := self._corpus.reuters_in_use):
            return [copies.fingerprint(Path(named).expanduser())]
        return list(map(fingerprint, [*self._corpus.data_paths(), *self._corpus.vector_files()]))

    def _survey(self, settings: Settings) -> dict[str, Any]:
        return self._handed["overview"] if self._handed else survey(settings, self._content)
