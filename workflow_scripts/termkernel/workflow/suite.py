"""The plans of an experiment's corpora, as the rules ask for them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from termkernel.config.corpora import each_corpus, naming
from termkernel.config.schema import Settings
from termkernel.workflow.plan import Plan, job


class Suite:
    """With `corpora`, every path of a corpus has the wildcard {corpus}. A lone one has none."""

    def __init__(self, settings: Settings, handed: Mapping[str, Any] | None = None) -> None:
        self.outdir = Path(settings.outdir).expanduser()
        if str(self.outdir).startswith("-"):  # a script would take it for a flag
            self.outdir = self.outdir.absolute()
        self.several = bool(settings.corpora)
        self.pattern = self.outdir / "{corpus}" if self.several else self.outdir
        self.plans: dict[str, Plan] = {}
        for name, own in each_corpus(settings).items():
            with naming(name):
                self.plans[name] = Plan(own, name, handed[name] if handed else None)
        self.first = next(iter(self.plans.values()))  # for what they share, such as the methods
        self.names = "|".join(map(re.escape, self.plans)) or "none"
        self.on_reuters = all(plan.departures is not None for plan in self.plans.values())

    def plan_of(self, wildcards: Any) -> Plan:
        return self.plans[wildcards.get("corpus", "")]

    def lies_in(self, results: Path) -> None:
        """Take the folder that <results> came to mean, with a module's or a storage's prefix."""
        self.outdir = results.parent if self.several else results
        for name, plan in self.plans.items():
            plan.outdir = self.outdir / name

    def handover(self) -> dict[str, Any]:
        handed = {}
        for name, plan in self.plans.items():
            with naming(name):
                handed[name] = plan.handover()
        return handed

    def summarise(self) -> str:
        """The digest of the job across corpora."""
        look = self.first.settings.plot
        after = [plan.results for plan in self.plans.values()]
        return job("summarise_corpora", [list(self.plans), look.dpi, look.width], after)
