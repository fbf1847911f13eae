"""An outdir with made-up decisions, and the scripts that summarise it."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy import special

import aggregate_scores
import compare_methods
import evaluate_decisions
import plot_curves
import record_provenance
import summarise_corpora
import write_report
import write_tables
from internals import Dataset, Description, Document, complete
from termkernel.config.schema import Settings
from termkernel.data.dataset import write_corpus
from termkernel.experiment.cell_files import Decisions, write_weights
from termkernel.experiment.overview import describe_design
from termkernel.experiment.partition import make_design
from termkernel.io.arrays import write_arrays, write_tree
from termkernel.io.saving import write_json
from termkernel.reporting.results import Results

HOSTILE = "=</script><script>alert(1)</script> a_b & $c^$ | {{ 7 }} 100% Žółć 数据"
TERMS = [HOSTILE, "harvest", "tanker"]


def table_files(folder):
    suffixes = {"csv": "csv", "markdown": "md", "latex": "tex", "text": "txt"}
    return {key: folder / f"table.{suffix}" for key, suffix in suffixes.items()}


def figure_files(folder, name):
    return [folder / f"{name}.png", folder / f"{name}.pdf"]


def summarise(folder, runs):
    """Write the files across the corpora, which `runs` names."""
    files = [run.results() for run in runs.values()]
    summarise_corpora.main(
        **{key: [each[key] for each in files] for key in files[0]},
        **table_files(folder),
        ranks=folder / "ranks.csv",
        wins=folder / "wins.csv",
        html=folder / "report.html",
        figure=figure_files(folder, "critical_difference"),
        names=list(runs),
        dpi=30,
        width=3.4,
    )


@dataclass
class Outdir:
    """A method's skill is how far it sets positives apart; it grows with the size."""

    path: Path
    skills: dict[str, float]
    sizes: tuple[str, ...] = ("20", "100", "all")
    categories: tuple[str, ...] = (HOSTILE, "__proto__", "7")
    name: str = HOSTILE
    reuters: bool = False
    single_label: bool = True
    scheme: str = "test"
    repeats: int = 5
    documents: int = 600
    copies: int = 1  # of each test document
    sweeps: tuple = ()  # whose points are among the skills
    measure: str = "macro_f1"

    def __post_init__(self):
        corpus = self._corpus()
        everything = {"categories": list(self.categories), "pool": "all", "test_documents": "all"}
        design = make_design(corpus, scheme=self.scheme, repeats=self.repeats, **everything)
        write_corpus(corpus, *self._files("documents.jsonl description.json").values())
        write_tree(self.path / "design.npz", asdict(design))
        write_json(self.path / "overview.json", describe_design(corpus, design))
        for cell in self._cells("decisions"):
            self._decide(design, cell.parent.name, cell.stem)
        evaluate_decisions.main(
            decisions=self._cells("decisions"), **self._files("design.npz scores.npz")
        )
        about = {
            "title": None,
            "sweeps": [sweep.described() for sweep in self.sweeps],
            "descriptions": {name: f"All about {name}." for name in self.skills},
            "unlabelled_text": {name: "pool" if name == "LSI" else None for name in self.skills},
        }
        aggregate_scores.main(
            **self._files("scores.npz overview.json metrics.csv summary.csv notes.json"),
            about=about,
        )
        config = complete(Settings()).model_dump()
        record_provenance.main(
            **self._files("overview.json provenance.json"),
            encoders=[],
            launch={"config": config, "methods": {}, "own_files": [], "launched_with": {}},
        )
        self.compare()

    def compare(self):
        compare_methods.main(
            **self._files("design.npz documents.jsonl statistics.json"),
            **self._files("intervals.csv comparisons.csv rivals.csv gain_parts.csv"),
            decisions=self._cells("decisions"),
            baseline=next(iter(self.skills)),
            measure=self.measure,
            seed=0,
        )

    def tables(self):
        outputs = table_files(self.path) | self._files("categories.tex")
        write_tables.main(
            **self.results(), **self._files("scores.npz"), **outputs, reproduction=None
        )
        return {key: path.read_text(encoding="utf-8") for key, path in outputs.items()}

    def plot(self, width=3.4):
        plot_curves.main(
            **self.results(),
            curves=figure_files(self.path, "learning_curve"),
            differences=figure_files(self.path, "differences"),
            sweeps=figure_files(self.path, "sweeps") if self.sweeps else [],
            published=False,
            dpi=100,
            width=width,
        )
        return [*self.path.glob("*.png"), *self.path.glob("*.pdf")]

    def report(self, texts=True, target_f=None, departures=None):
        write_report.main(
            **self.results(),
            **self._files("design.npz documents.jsonl scores.npz provenance.json"),
            decisions=self._cells("decisions", self.sizes[-1:]),
            weights=[path for path in self._cells("weights", self.sizes[-1:]) if path.exists()],
            html=self.path / "report.html",
            needed=self.path / "labels_needed.csv",
            mistakes=self.path / "mistakes.csv",
            departures=departures,
            texts=texts,
            target_f=target_f,
        )
        return self.path / "report.html"

    def _corpus(self):
        documents = []
        for number in range(self.documents):
            part = "test" if self.scheme == "test" and number >= self.documents / 2 else "train"
            labels = (self._label(number),)
            text = f"confidential {number} {HOSTILE}"
            for copy in range(self.copies if part == "test" else 1):
                documents.append(Document(f"{number}.{copy}", text, labels, part))
        edition = ("official", "ModApte") if self.reuters else (None, None)
        description = Description(self.name, *edition, "0", self.single_label, True)
        return Dataset.of(documents, description=description)

    def _label(self, number):
        return self.categories[number % len(self.categories)]

    def _gap(self, method, size):
        return self.skills[method] * (1 + self.sizes.index(size) / len(self.sizes))

    def _values(self, method, size, truth):
        rng = np.random.default_rng([list(self.skills).index(method), self.sizes.index(size)])
        models = 1 if size == "all" and self.scheme == "test" else self.repeats
        noise = rng.standard_normal((models, *truth.shape), "f4")
        return noise + self._gap(method, size) * (truth - 0.5)

    def _decide(self, design, method, size):
        truth = design.labels[design.test_rows][:: self.copies]
        values = self._values(method, size, truth)
        gap, models = self._gap(method, size), len(values)
        chances = special.softmax(gap * values[0], axis=1).max(axis=1).repeat(self.copies)
        learned = {"views": ["words", "topics"], "shares": [[0.3, 0.7]], "chances": chances}
        decisions = Decisions(
            ids=np.array(design.ids)[design.test_rows],
            categories=np.array(design.categories),
            values=values.astype("f4").repeat(self.copies, 1).repeat(self.repeats // models, 0),
            untrained=np.zeros((self.repeats, truth.shape[1]), bool),
            documents=design.pool_size if size == "all" else int(size.removesuffix("-shot")),
            seconds=1.5,
            **learned if method == "AUTO" else {},
        )
        file = Path(method, f"{size}.npz")
        write_arrays(self.path / "decisions" / file, decisions._asdict())
        fixed = {"T": [[1, 1, 1]], "TS": [[1, 0, 1]]}
        weights = fixed.get(method, [np.roll([9, 4, 1], row) for row in range(truth.shape[1])])
        if method != "LSI":
            draws = [(TERMS, np.array(weights, float))]
            write_weights(self.path / "weights" / file, design.categories, draws)

    def read(self):
        return Results.read(**self.results())

    def results(self):
        return self._files("summary.csv statistics.json notes.json")

    def _files(self, names):
        return {Path(name).stem: self.path / name for name in names.split()}

    def _cells(self, folder, sizes=None):
        return [
            self.path / folder / method / f"{size}.npz"
            for method in self.skills
            for size in sizes or self.sizes
            if size != "0" or method.startswith("AUTO")
        ]
