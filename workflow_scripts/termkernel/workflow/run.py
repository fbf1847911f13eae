"""One run of the workflow, from reading the settings to the closing words."""

import json
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termkernel.console import tolerate_any_text
from termkernel.errors import TermKernelError
from termkernel.sampling.samples import check_size
from termkernel.settings.load import load_settings, read_settings
from termkernel.storage.replacing import check_writable
from termkernel.workflow.home import HOME, PACKAGED, SCRIPTS
from termkernel.workflow.lock import OutdirLock, typed_command
from termkernel.workflow.outputs import Outputs
from termkernel.workflow.plan import Plan
from termkernel.workflow.survey import opening
from termkernel.workflow.terminal import Terminal

RESULTS = ("report.html", "learning_curve.png", "table.csv", "summary.csv", "provenance.json")
# With these, Snakemake only reads, so a lock does not matter.
READ_ONLY = ("--dag", "--rulegraph", "--filegraph", "--d3dag", "--lint", "-l",
             "--summary", "-S", "--detailed-summary", "-D", "--report")  # fmt: skip


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would wrap the message in a traceback of the Snakefile."""
    try:
        yield
    except TermKernelError as error:
        sys.exit(f"Error: {error}")


class Run:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        """Later sources of settings win: the shipped config.yaml, the working folder's, Snakemake's
        --configfile and --config, and the flags of `termkernel run`."""
        tolerate_any_text()
        self._workflow = workflow
        self._terminal = Terminal(when_idle=self.show_results)
        with plain_errors():
            files = dict.fromkeys([HOME / "config.yaml", *Path.cwd().glob("config.yaml")])
            self._configfiles = list(map(Path, workflow.config_settings.configfiles))
            for file in self._configfiles:
                read_settings(file)  # Snakemake's own reading lets a repeated key pass
            flags = json.loads(os.environ.get("TERMKERNEL_FLAGS", "{}"))
            self.plan = Plan(load_settings(*map(read_settings, files), config, flags))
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
        """Once the rules are known: stop if a file would be lost, and say what was read."""
        if self._workflow.is_main_process:
            patterns = (file for rule in self._workflow.rules for file in rule.products())
            self._outputs = Outputs(self.plan.outdir, patterns)
            with plain_errors():
                self._greet()

    def start(self) -> None:
        with plain_errors():
            self._lock.acquire()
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

    def _greet(self) -> None:
        output = self._workflow.output_settings
        if any(word.startswith("--list") or word in READ_ONLY for word in sys.argv):
            return
        corpus = self.plan.settings.corpus
        data = [Path(path).expanduser() for path in (corpus.path, corpus.test) if path]
        self._outputs.check([*data, *self._configfiles])
        if self.plan.overview and "--unlock" not in sys.argv:
            print(opening(self.plan.overview), flush=True)
        if output.dryrun:
            return
        check_writable(self.plan.outdir / "work" / "token")
        self._lock.refuse_if_live()
        if self._lock.is_stale() and not {"--unlock", "--nolock"} & set(sys.argv):
            typed = os.environ.get("TERMKERNEL_COMMAND") or typed_command("snakemake")
            raise TermKernelError(
                f"A run that was killed left {self.plan.outdir} locked. If none of its cluster "
                f"jobs is still running, clear the lock with:\n  {typed} --unlock"
            )
        if not (output.verbose or output.printshellcmds or output.quiet):
            self._terminal.attach()
