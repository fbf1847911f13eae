"""One run of the workflow, from reading the settings to the closing words."""

import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termkernel.config.load import gather_settings, load_settings
from termkernel.config.schema import Settings
from termkernel.control_characters import visible
from termkernel.errors import TermKernelError
from termkernel.experiment.overview import renamed
from termkernel.home import PACKAGED
from termkernel.io.saving import check_writable
from termkernel.progress import tolerate_any_text
from termkernel.workflow.handover import hand_over, handed_over
from termkernel.workflow.outdir import Keeper, OutdirLock, Ownership
from termkernel.workflow.outputs import Outputs
from termkernel.workflow.plan import Plan
from termkernel.workflow.suite import Suite
from termkernel.workflow.survey import opening
from termkernel.workflow.terminal import Terminal

RESULTS = (
    "report.html",
    "mistakes.csv",
    "learning_curve.png",
    "table.csv",
    "summary.csv",
    "provenance.json",
)
ACROSS = ("report.html", "critical_difference.png", "table.csv", "ranks.csv", "wins.csv")


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would wrap the message in a traceback of the Snakefile."""
    try:
        yield
    except TermKernelError as error:
        sys.exit(f"Error: {error}")


class Run:
    """As a module of another workflow, it leaves the terminal, the locks and the hooks to that."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        tolerate_any_text()
        self._workflow = workflow
        self._is_module = not workflow.modifier.is_main_snakefile()
        self._terminal = Terminal(self._when_idle, self._when_locked)
        self._keepers: list[Keeper] = []
        self._ownerships: dict[str, Ownership] = {}
        # A workflow may use this one as several modules.
        self.handover = f"TERMKERNEL_RUN_{len(workflow.rules)}"
        self._handed = None if workflow.is_main_process else handed_over(self.handover)
        os.environ.setdefault(self.handover, "")  # `check` fills it in
        with plain_errors():
            self._settings = self._read_settings(config)
            self.suite = Suite(self._settings, self._handed and self._handed["corpora"])
        self._plans = list(self.suite.plans.values())

    @property
    def python(self) -> list[str]:
        methods = self._workflow.deployment_settings.deployment_method
        python = "python" if any(str(method) == "conda" for method in methods) else sys.executable
        return [python, "-B"] if PACKAGED else [python]  # nothing is written into site-packages

    def markers(self, plan: Plan) -> list[Path]:
        return [self._ownerships[plan.name].marker] if self._ownerships else []

    def check(self, source: str) -> None:
        """Once the rules are known: stop if a file would be lost. `source` is download's output."""
        self.suite.lies_in(Path(source).parents[1])
        if not self._workflow.is_main_process:
            return
        self._folders = [*dict.fromkeys([self.suite.outdir, *(p.outdir for p in self._plans)])]
        patterns = (file for rule in self._workflow.rules for file in rule.products())
        self._outputs = Outputs(self._folders, patterns)
        data = (path for plan in self._plans for path in plan.settings.corpus.input_paths())
        with plain_errors():
            # This also finds a missing corpus now, and not inside Snakemake's DAG.
            handed = {"settings": self._settings.given(), "corpora": self.suite.handover()}
            self._outputs.check([*data, *self._configfiles])
        hand_over(self.handover, handed)
        if not self._is_module:
            self._take_charge()

    def start(self) -> None:
        with plain_errors():
            for folder in self._folders:
                check_writable(folder / "work" / "token")
            self._acquire_locks()
        self._say_what_was_read()
        self._keep_results()
        for ownership in self._ownerships.values():
            ownership.renew()

    def finish(self, logs: list[str], succeeded: bool) -> None:
        self._terminal.close()
        self._outputs.restore_modes()
        for keeper in self._keepers:
            keeper.remember()
        if succeeded:
            self.show_results()
        print(f"Snakemake's full log: {', '.join(map(os.path.relpath, logs))}", file=sys.stderr)

    def show_results(self) -> None:
        """Show the table only if it was among the targets; otherwise it may be out of date."""
        outdir = self.suite.outdir
        rule = "summarise" if self.suite.several else "table"
        table = outdir / "work" / "table.txt"
        if table.exists() and any(job.rule.name == rule for job in self._workflow.dag.jobs):
            names = ACROSS if self.suite.several else RESULTS
            files = (name for name in names if (outdir / name).exists())
            more = (
                "a folder for each corpus, with its mistakes.csv" if self.suite.several else "more"
            )
            print(f"\n{visible(table.read_text(encoding='utf-8'))}")
            print(f"In {outdir}/: {', '.join(files)} and {more}.", flush=True)

    @property
    def _configfiles(self) -> list[Path]:
        return list(map(Path, self._workflow.config_settings.configfiles))

    def _read_settings(self, config: Mapping[str, Any]) -> Settings:
        if self._handed:
            return load_settings(self._handed["settings"])
        if self._is_module:  # the files are the other workflow's
            return load_settings(config)
        # Snakemake has merged the files into `config`, but its reading lets a repeated key pass.
        return gather_settings(self._configfiles, config)

    def _take_charge(self) -> None:
        self._locks = list(map(OutdirLock, self._folders))
        output = self._workflow.output_settings
        if output.dryrun:
            self._say_what_was_read()
        else:
            # --unlock and --delete-all-output would harm a live run, and reach no hook.
            with plain_errors():
                for lock in self._locks:
                    if lock.has_been_taken:
                        lock.acquire()
            self._terminal.attach(not (output.verbose or output.printshellcmds or output.quiet))
        self._ownerships = {plan.name: Ownership(plan.outdir) for plan in self._plans}

    def _keep_results(self) -> None:
        plan_in = {plan.outdir: plan for plan in self._plans}
        for folder in self._folders:
            self._keepers.append(keeper := Keeper(folder, self._outputs.result_names))
            plan = plan_in.get(folder)
            if sentence := keeper.keep(plan.is_described_by if plan else lambda _: False):
                print(sentence, flush=True)

    def _acquire_locks(self) -> None:
        for lock in self._locks:
            lock.acquire()

    def _say_what_was_read(self) -> None:
        output = self._workflow.output_settings
        verbose = output.verbose or output.dryrun
        for plan in self._plans:
            if plan.overview:
                print(visible(opening(renamed(plan.overview, plan.title), verbose)), flush=True)
            for warning in [*plan.settings.corpus.sheet_warnings(), *plan.warnings]:
                print(f"Warning: {visible(warning)}", flush=True)

    def _when_idle(self) -> None:
        self._say_what_was_read()
        print("Nothing to be done: every result is up to date.", file=sys.stderr)
        self.show_results()

    def _when_locked(self) -> None:
        unlock = shlex.join([*sys.orig_argv, "--unlock"])
        with plain_errors():
            self._acquire_locks()
            raise TermKernelError(
                f"A run that was killed left {self.suite.outdir} locked. If none of its cluster "
                f"jobs is still running, clear the lock with:\n  {unlock}"
            )
