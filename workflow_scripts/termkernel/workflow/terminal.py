"""A progress bar and the causes of failures, in place of Snakemake's listing of every job.

Only the terminal is filtered: Snakemake's log file keeps everything.
"""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tqdm import tqdm

ERROR_MARK = "Error: "  # what job.py puts before the cause, at the end of a failed job's log
PREAMBLE = (
    "Assuming unrestricted", "host:", "Building DAG", "Using shell", "Conda environments: ignored"
)  # fmt: skip
AFTERMATH = ("At least one job did not", "Exiting because a job", "WorkflowError", "RuleException")


class Terminal(logging.Filter):
    def __init__(self, when_idle: Callable[[], None]) -> None:
        super().__init__()
        self._when_idle = when_idle
        self._running = self._interrupted = False
        self._bar: tqdm | None = None
        self._causes: set[str] = set()

    def attach(self) -> None:
        for handler in logging.getLogger("snakemake.logging").handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(self)
        previous = signal.getsignal(signal.SIGINT)
        if callable(previous) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, partial(self._interrupt, previous))

    def filter(self, record: logging.LogRecord) -> bool:
        if self._interrupted:  # the jobs that Ctrl-C stops have not failed
            return False
        event, message = str(getattr(record, "event", "")), str(record.msg).strip()
        if message.startswith("Nothing to be done"):
            print("Nothing to be done: every result is up to date.", file=sys.stderr)
            self._when_idle()
            return False
        if event in ("resources_info", "run_info"):
            self._running = True
        if event == "progress":
            self._advance(record.__dict__["done"], record.__dict__["total"])
        if event == "job_error":
            return not self._explain(record.__dict__["rule_name"], record.__dict__["log"])
        if record.levelno > logging.INFO:
            failed_job = "CalledProcessError" in message or message.startswith(AFTERMATH[:2])
            return not (failed_job or (self._causes and message.startswith(AFTERMATH)))
        return not (self._running or event == "workflow_started" or message.startswith(PREAMBLE))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _interrupt(self, previous: Callable[..., object], *details: object) -> None:
        self._interrupted = True
        os.write(2, b"\nInterrupted. The same command goes on from the jobs that are done.\n")
        previous(*details)

    def _advance(self, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            if done * 10 // total > (done - 1) * 10 // total:
                print(f"{done} of {total} jobs done", file=sys.stderr)
            return
        if self._bar is None:
            layout = "{percentage:3.0f}% {bar:30} {n} of {total} jobs, {elapsed}"
            self._bar = tqdm(total=total, leave=False, bar_format=layout, miniters=1, mininterval=0)
        self._bar.update(done - self._bar.n)

    def _explain(self, rule: str, logs: list[str]) -> bool:
        """Print the cause once, however many jobs it stops. Without one, Snakemake speaks."""
        log = Path(logs[0]) if logs else None
        text = log.read_text(encoding="utf-8", errors="replace") if log and log.exists() else ""
        _, found, cause = f"\n{text}".rpartition(f"\n{ERROR_MARK}")
        if found and cause not in self._causes:
            self._causes.add(cause)
            tqdm.write(f"{ERROR_MARK}{cause.strip()}\n(rule {rule}; its log is {log})", sys.stderr)
        return bool(found)
