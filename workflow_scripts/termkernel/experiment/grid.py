"""The cells of one corpus: which methods are trained at which sizes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from termkernel.config.automatic import (
    MOST_ACCURATE_METHOD,
    complete,
    departures_from_study,
    fill,
)
from termkernel.config.corpora import public_entry
from termkernel.config.corpus import REUTERS_SPLITS
from termkernel.config.load import load_settings
from termkernel.config.schema import Settings
from termkernel.data.fields import Field
from termkernel.errors import TermKernelError, suggest
from termkernel.experiment.design import check_measure
from termkernel.experiment.samples import check_size, shots, size_ladder
from termkernel.features.encoders.hub import require_extra
from termkernel.methods.columns import unread_columns, with_columns
from termkernel.methods.definitions import check_definitions, define_method, sweep_of, twin_of
from termkernel.methods.describing import describe
from termkernel.methods.sweeps import Sweep
from termkernel.options import option


class Extent(NamedTuple):
    training: int
    pool: int  # of a corpus that is yet to be fetched: at most
    categories: int
    scheme: str
    folds: int


class Grid:
    """`survey` gives the overview of the user's own texts. `name` is for one corpus of several."""

    def __init__(
        self, settings: Settings, survey: Callable[[Settings], dict[str, Any]], name: str = ""
    ) -> None:
        self.name = name
        self.public = public_entry(settings.corpus)
        own_name = settings.corpus.name if settings.corpus.path else None
        self.title = own_name or name or None  # in place of the name of its file or source
        settings = complete(settings)
        sweeps = {name: sweep for name in settings.methods if (sweep := sweep_of(name, settings))}
        check_definitions(settings)
        settings = _with_points_and_baseline(settings, sweeps)
        self.sweeps = [sweep.described() for sweep in sweeps.values()]
        self.methods = {name: define_method(name, settings) for name in settings.methods}
        self._twins = {name: twin for name in self.methods if (twin := twin_of(name, settings))}
        self.active = list(self.methods if settings.sampling == "active" else self._twins)
        if any(method.encoders for method in self.methods.values()):
            require_extra()

        self.overview = survey(settings) if settings.corpus.path else {}
        self._taught = [name for name, method in self.methods.items() if method.machine_labels]
        if self._taught and not self.overview.get("machine_documents"):
            raise TermKernelError(
                f"{self._taught[0]} needs a machine's labels, and the corpus has none. Name their "
                f"column with {option('machine_label')}."
            )
        fields = [Field(*each) for each in self.overview.get("fields", ())]
        own_estimators = [each for each in self.methods.values() if each.estimator]
        self.warnings = [said for each in own_estimators for said in unread_columns(each, fields)]
        if settings.corpus.machine_label and not self._taught:
            self.warnings.append(
                "No method is given the machine's labels. To see what they are worth, add one such "
                "as AUTO-machine."
            )
        self.methods = {name: with_columns(each, fields) for name, each in self.methods.items()}
        self.embedding = [name for name, method in self.methods.items() if method.encoders]
        self.extent = _surveyed(self.overview) if self.overview else self._announced(settings)
        ladder = size_ladder(self.extent.pool, self.extent.categories)
        settings = fill(
            settings, {"sample_sizes": ladder, "evaluation": {"scheme": self.extent.scheme}}
        )
        wanted = sorted(set(settings.sample_sizes), key=self._rank)
        fitting = [size for size in wanted if isinstance(size, str) or size <= self.extent.pool]
        self.sizes = fitting if name and fitting else wanted
        self.too_large = [str(size) for size in wanted if size not in self.sizes]
        self.settings = settings.model_copy(update={"sample_sizes": self.sizes})
        self._check_sizes()
        self._check_measure()

    def documents(self, size: int | str) -> int:
        """At most so many are in a sample."""
        if each := shots(size):
            return min(each * self.extent.categories, self.extent.pool)
        return self.extent.training if size == "all" else int(size)

    @property
    def cells(self) -> list[tuple[str, int | str]]:
        """Only a method with the classes' names, or a machine's labels, can do with no labels."""
        return [
            (name, size)
            for name, method in self.methods.items()
            for size in self.sizes
            if size != 0 or method.reads_class_names or method.machine_labels
        ]

    def chooses(self, method: str, size: object) -> bool:
        return method in self.active and str(size) not in ("0", "all")

    @property
    def marks(self) -> dict[str, Any]:
        """What the methods are, and what they had beyond their samples' labels."""
        drawn = self.methods.keys() - self.active
        return {
            "unlabelled_text": {name: self._beyond_sample(name) for name in self.methods},
            "descriptions": {n: describe(m, n in self.active) for n, m in self.methods.items()},
            "active": {n: t if (t := self._twins.get(n)) in drawn else None for n in self.active},
            "sweeps": self.sweeps,
        }

    @property
    def departures(self) -> list[str] | None:
        """How a run on Reuters differs from the study's protocol; None on another corpus."""
        if not self.settings.corpus.is_reuters or self.settings.corpus.is_reuters_subset:
            return None
        shipped = self.settings.model_copy(update={"definitions": {}})
        changed = (
            f"definitions.{name}"
            for name, method in self.methods.items()
            if name in ("T", "CW", "EW", "TS") and method != define_method(name, shipped)
        )
        return [*departures_from_study(self.settings), *changed]

    def _beyond_sample(self, name: str) -> str | None:
        """The most that a method has had."""
        source = self.methods[name].unlabelled_text
        if name in self._taught and source != "test":
            return "machine"
        return source or ("pool" if name in self.active else None)

    def _rank(self, size: int | str) -> tuple[bool, int, int]:
        return size == "all", self.documents(size), shots(size) or 0

    def _check_sizes(self) -> None:
        able = {*self._taught, *(n for n, m in self.methods.items() if m.reads_class_names)}
        unable = [name for name in self.methods if name not in able]
        if 0 in self.sizes and unable == list(self.methods):
            raise TermKernelError(
                "sample_sizes: 0 needs a method that starts from the classes' names. Add "
                f"{MOST_ACCURATE_METHOD} to the methods."
            )
        if self.sizes == [0] and unable:
            raise TermKernelError(f"sample_sizes: {unable[0]} needs labels, so add a size above 0.")
        for size in self.sizes:
            if self.overview:
                check_size(size, self.extent.pool)
            if self.active and shots(size):
                raise TermKernelError(
                    f"sample_sizes: {self.active[0]} chooses its documents without knowing their "
                    f"classes, so it cannot take {size}. Give numbers of documents."
                )

    def _check_measure(self) -> None:
        """Before any training, where the corpus is known. The comparison checks it again."""
        measure, corpus = self.settings.evaluation.measure, self.settings.corpus
        if self.overview:
            check_measure(measure, self.overview["single_label"])
        elif corpus.is_reuters:
            check_measure(measure, REUTERS_SPLITS[corpus.split].single_label)

    def _announced(self, settings: Settings) -> Extent:
        reuters = REUTERS_SPLITS[settings.corpus.split][:2]
        training, categories = self.public["extent"] if self.public else reuters
        if (wanted := settings.corpus.categories) != "all":
            categories = wanted if isinstance(wanted, int) else len(wanted)
        how = settings.evaluation
        held_out = {"validation": how.validation_share, "folds": 1 / how.folds}.get(how.scheme, 0)
        folds = how.folds if how.scheme == "folds" else 1
        scheme = how.scheme.replace("auto", "test")
        return Extent(training, round(training * (1 - held_out)), categories, scheme, folds)


def _with_points_and_baseline(settings: Settings, sweeps: dict[str, Sweep]) -> Settings:
    """A sweep among the methods stands for its points, and as the baseline for its first."""
    points = {name: list(sweep.points) for name, sweep in sweeps.items()}
    methods = [each for name in settings.methods for each in points.get(name, [name])]
    baseline = settings.evaluation.baseline
    if baseline == "auto":
        baseline = "T" if "T" in settings.methods else methods[0]
    baseline = points.get(baseline, [baseline])[0]
    if baseline not in methods:
        raise TermKernelError(
            f"evaluation.baseline: '{baseline}' is not in methods. {suggest(baseline, methods)}"
        )
    settled = {"methods": list(dict.fromkeys(methods)), "evaluation": {"baseline": baseline}}
    return load_settings(settings.model_dump(), settled)


def _surveyed(overview: dict[str, Any]) -> Extent:
    counts = overview["training_documents"], overview["pool_documents"], len(overview["categories"])
    return Extent(*counts, overview["scheme"], overview["folds"])
