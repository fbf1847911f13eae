"""One run of the workflow, from reading the settings to the closing words."""

import json
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termkernel.errors import TermKernelError
from termkernel.experiment.samples import check_size
from termkernel.home import PACKAGED, SCRIPTS
from termkernel.progress import tolerate_any_text
from termkernel.settings.load import gather_settings
from termkernel.storage.replacing import check_writable
from termkernel.workflow.lock import OutdirLock
from termkernel.workflow.outputs import Outputs
from termkernel.workflow.plan import Plan
from termkernel.workflow.survey import opening
from termkernel.workflow.terminal import Terminal

RESULTS = ("report.html", "learning_curve.png", "table.csv", "summary.csv", "provenance.json")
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
            self.plan = Plan(gather_settings(self._configfiles, config))
            self.plan.parse()  # finds a missing corpus now, and not inside Snakemake's DAG
            for size in self.plan.sizes if self.plan.overview else ():
                check_size(size, self.plan.overview["pool_documents"])
            self._lock = OutdirLock(self.plan.outdir)
        os.environ["TERMKERNEL_UNTRACKED"] = json.dumps(self.plan.untracked)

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
        self._outputs, output = Outputs(self.plan.outdir, patterns), self._workflow.output_settings
        with plain_errors():
            self._outputs.check([*self.plan.settings.corpus.data_paths(), *self._configfiles])
            if any(word.startswith(WITHOUT_HOOK) for word in sys.argv):
                self._lock.acquire()
        if output.dryrun:
            self._say_what_was_read()
        else:
            self._terminal.attach(not (output.verbose or output.printshellcmds or output.quiet))

    def start(self) -> None:
        with plain_errors():
            check_writable(self.plan.outdir / "work" / "token")
            self._lock.acquire()
        self._say_what_was_read()
        self.plan.ownership.renew()

    def finish(self, logs: list[str], succeeded: bool) -> None:
        self._terminal.close()
        self._outputs.restore_modes()
        if succeeded:
            self.show_results()
        print(f"Snakemake's full log: {', '.join(map(os.path.relpath, logs))}", file=sys.stderr)

    def show_results(self) -> None:
        """Show the table only if it was among the targets; otherwise it may be out of date."""
        table = self.plan.outdir / "work" / "table.txt"
        if table.exists() and any(job.rule.name == "table" for job in self._workflow.dag.jobs):
            files = (name for name in RESULTS if (self.plan.outdir / name).exists())
            print(f"\n{table.read_text(encoding='utf-8')}")
            print(f"In {self.plan.outdir}/: {', '.join(files)} and more.", flush=True)

    def _say_what_was_read(self) -> None:
        if self.plan.overview:
            print(opening(self.plan.overview), flush=True)

    def _when_idle(self) -> None:
        self._say_what_was_read()
        print("Nothing to be done: every result is up to date.", file=sys.stderr)
        self.show_results()

    def _when_locked(self) -> None:
        unlock = shlex.join([*sys.orig_argv, "--unlock"])
        with plain_errors():
            self._lock.acquire()
            raise TermKernelError(
                f"A run that was killed left {self.plan.outdir} locked. If none of its cluster "
                f"jobs is still running, clear the lock with:\n  {unlock}"
            )
