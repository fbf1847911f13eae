"""One corpus's experiment in this process: the workflow's stages, without their files."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from termkernel.config.schema import Settings
from termkernel.corpora import public
from termkernel.corpora.reuters.parse import parse_source
from termkernel.corpora.reuters.sources import obtain
from termkernel.data.dataset import Dataset
from termkernel.data.reading import read_dataset
from termkernel.experiment.active import chosen_samples
from termkernel.experiment.cell_files import Cell, Decisions
from termkernel.experiment.cells import train_cell
from termkernel.experiment.comparison import compare
from termkernel.experiment.design import Design
from termkernel.experiment.grid import Grid
from termkernel.experiment.machine_labels import MachineLabels
from termkernel.experiment.overview import describe_design, renamed
from termkernel.experiment.samples import Draw, draw_samples, rung_below
from termkernel.experiment.scheme import design_for, reading_arguments
from termkernel.experiment.scores import count_cell, gather_scores, summarise, untrained_warnings
from termkernel.features.encoder_choice import settle_encoders
from termkernel.features.texts import Texts
from termkernel.progress import progress
from termkernel.reporting.results import Results
from termkernel.svm.blocks import Resources


class Experiment:
    """Making one checks the settings and reads the corpus; `run` trains."""

    def __init__(self, settings: Settings, name: str) -> None:
        self.grid = Grid(settings, self._survey, name)
        if not self.grid.overview:
            self._prepare(self._fetched(), self.grid.settings)

    def run(self, threads: int) -> Results:
        settings = self.grid.settings
        design = self.design
        counts = []

        def counted() -> Iterator[tuple[Cell, Decisions]]:
            for cell, decisions in self._trained(threads):
                counts.append(count_cell(design, cell, decisions))
                yield cell, decisions

        identities = (row.identity for row in self.rows)
        how = settings.evaluation
        comparison = compare(
            counted(), design, identities, how.baseline, settings.seed, how.measure
        )
        scores = gather_scores(counts)
        warnings = [*self.overview["warnings"], *self.grid.warnings, *untrained_warnings(scores)]
        summary = summarise(scores, design.single_label)
        overview = renamed(self.overview, self.grid.title)
        return Results(
            summary,
            comparison,
            overview,
            warnings,
            too_large=self.grid.too_large,
            **self.grid.marks,
        )

    def _trained(self, threads: int) -> Iterator[tuple[Cell, Decisions]]:
        grid = self.grid
        design = self.design
        texts = Texts.of_rows(self.rows, threads)
        repeats, seed = grid.settings.repeats, grid.settings.seed
        resources = Resources(threads, grid.settings.svm.cache_size)
        pooled = defaultdict[int, dict[str, Any]](dict).__getitem__
        training_texts = texts.take(design.language_rows).strings()
        methods = {
            name: settle_encoders(each, training_texts, design.listed_class_texts)
            for name, each in grid.methods.items()
        }

        @cache
        def chosen(name: str, size: int) -> list[Draw]:
            earlier = chosen(name, below) if (below := rung_below(size)) else None
            return chosen_samples(
                methods[name], design, texts, pooled, earlier, size, repeats, seed, resources
            )

        for name, size in progress(grid.cells, grid.name):
            if grid.chooses(name, size):
                draws = chosen(name, size)
            else:
                draws = draw_samples(design, size, grid.settings.sampling, repeats, seed)
            try:
                machine = self._machine if methods[name].machine_labels else None
                cell = train_cell(
                    methods[name], design, draws, texts, resources, pooled, machine=machine
                )
            except Exception as error:
                error.add_note(f"That was {name}, on the raw texts of {grid.name} at size {size}.")
                raise
            yield (name, str(size)), cell

    def _survey(self, settings: Settings) -> dict[str, Any]:
        corpus = read_dataset(**reading_arguments(settings))
        self._prepare(corpus, settings)
        if count := int(corpus.has_machine_label.sum()):
            self._machine = MachineLabels.of(corpus, self.design)
        return self.overview | {"machine_documents": count}

    def _prepare(self, corpus: Dataset, settings: Settings) -> None:
        self.design: Design = design_for(corpus, settings)
        self.overview = describe_design(corpus, self.design)
        self.rows = corpus.blank_where_unused().contents()

    def _fetched(self) -> Dataset:
        given, entry = self.grid.settings.corpus, self.grid.public
        if entry:
            return public.parse(
                str(given.name).casefold(), entry, public.fetch(entry, given.mirror_in_use)
            )
        copy = Path(given.reuters_in_use).expanduser() if given.reuters_in_use else None
        how = given.model_dump(include={"edition", "split", "urls", "verify", "conda_fallback"})
        with tempfile.TemporaryDirectory() as folder:
            obtain(source := Path(folder, "source.zip"), named=copy, began_with=None, **how)
            return parse_source(source, given.split)
