"""One run of the workflow, from reading the settings to the closing words."""

import json
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termkernel.config.load import gather_settings
from termkernel.control_characters import visible
from termkernel.errors import TermKernelError
from termkernel.experiment.overview import renamed
from termkernel.home import PACKAGED, SCRIPTS
from termkernel.io.saving import check_writable
from termkernel.progress import tolerate_any_text
from termkernel.workflow.outdir import Keeper, OutdirLock
from termkernel.workflow.outputs import Outputs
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
# Flags that would harm a live run, and for which Snakemake calls no hook.
WITHOUT_HOOK = ("--unl", "--delete-", "--cleanup-")


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would wrap the message in a traceback of the Snakefile."""
    try:
        yield
    except TermKernelError as error:
        sys.exit(f"Error: {error}")


class Run:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        tolerate_any_text()
        self._workflow = workflow
        self._terminal = Terminal(self._when_idle, self._when_locked)
        with plain_errors():
            # Snakemake has merged these into `config`, but its reading lets a repeated key pass.
            self._configfiles = list(map(Path, workflow.config_settings.configfiles))
            settings = gather_settings(self._configfiles, config)
            self.suite = Suite(settings, in_job=not workflow.is_main_process)
        self._plans = list(self.suite.plans.values())
        self._folders = [*dict.fromkeys([self.suite.outdir, *(p.outdir for p in self._plans)])]
        self._locks = list(map(OutdirLock, self._folders))
        self._keepers: list[Keeper] = []
        os.environ["TERMKERNEL_UNTRACKED"] = json.dumps(self.suite.untracked)

    @property
    def shell_prefix(self) -> str:
        """Define the shell function `job`. A path in a rule's own command would make a reinstall
        look like a change of code."""
        methods = self._workflow.deployment_settings.deployment_method
        python = "python" if any(str(method) == "conda" for method in methods) else sys.executable
        no_bytecode = ["-B"] if PACKAGED else []  # nothing is written into site-packages
        command = shlex.join([python, *no_bytecode, str(SCRIPTS / "job.py")])
        prefix = f'job() {{ {command} "$@"; }}; '
        return "set -euo pipefail; " + prefix.replace("{", "{{").replace("}", "}}")

    def check(self) -> None:
        """Once the rules are known: stop if a file would be lost."""
        if not self._workflow.is_main_process:
            return
        patterns = (file for rule in self._workflow.rules for file in rule.products())
        self._outputs = Outputs(self._folders, patterns)
        output = self._workflow.output_settings
        data = (path for plan in self._plans for path in plan.settings.corpus.input_paths())
        with plain_errors():
            self._outputs.check([*data, *self._configfiles])
            if any(word.startswith(WITHOUT_HOOK) for word in sys.argv):
                self._acquire_locks()
        if output.dryrun:
            self._say_what_was_read()
        else:
            self._terminal.attach(not (output.verbose or output.printshellcmds or output.quiet))

    def start(self) -> None:
        with plain_errors():
            for folder in self._folders:
                check_writable(folder / "work" / "token")
            self._acquire_locks()
        self._say_what_was_read()
        self._keep_results()
        for plan in self._plans:
            plan.start()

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
        for plan in self._plans:
            if plan.overview:
                print(visible(opening(renamed(plan.overview, plan.title))), flush=True)
            for warning in plan.warnings:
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
