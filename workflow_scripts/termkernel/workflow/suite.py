"""The plans of an experiment's corpora, as the rules ask for them."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from termkernel.config.corpora import each_corpus, naming
from termkernel.config.schema import Settings
from termkernel.workflow.plan import Plan, job


class Suite:
    """With `corpora`, every path of a corpus has the wildcard {corpus}. A lone one has none."""

    def __init__(self, settings: Settings, in_job: bool = False) -> None:
        self.outdir = Path(settings.outdir).expanduser()
        self.several = bool(settings.corpora)
        self.pattern = self.outdir / "{corpus}" if self.several else self.outdir
        self.plans: dict[str, Plan] = {}
        for name, own in each_corpus(settings).items():
            with naming(name):
                self.plans[name] = Plan(own, name, in_job)
        self.first = next(iter(self.plans.values()))  # for what they share, such as the methods
        self.names = "|".join(map(re.escape, self.plans)) or "none"

    def per_corpus(self, make: Callable[..., Any]) -> Callable[[Any], Any]:
        """A function of a job's wildcards, from one of its corpus's plan and the others."""

        def of(wildcards: Any) -> Any:
            others = dict(wildcards.items())
            return make(self.plans[others.pop("corpus", "")], **others)

        return of

    def everywhere(self, files: Callable[[Plan], list[str]]) -> list[str]:
        return [file for plan in self.plans.values() for file in files(plan)]

    def summarise(self, wildcards: Any) -> str:
        settings = {
            "names": list(self.plans),
            **self.first.settings.plot.model_dump(include={"dpi", "width"}),
        }
        after = [[plan.aggregate(), plan.compare()] for plan in self.plans.values()]
        return job("summarise_corpora", settings, after)

    @property
    def untracked(self) -> dict[str, dict[str, Any]]:
        copies = {"copies": str(self.outdir / "work" / "encoder")}  # one for all the corpora
        untracked = {"fetch_encoder": copies, "embed_documents": copies}
        for plan in self.plans.values():
            untracked |= plan.untracked
        return untracked
