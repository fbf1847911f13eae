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

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from tqdm import tqdm

ERROR_MARK = "Error: "  # what job.py puts before the cause, at the end of a failed job's log


class Terminal(logging.Filter):
    def __init__(self, when_idle: Callable[[], None], when_locked: Callable[[], None]) -> None:
        super().__init__()
        self._when_idle, self._when_locked = when_idle, when_locked
        self._running = self._interrupted = False
        self._bar: tqdm | None = None
        self._causes: set[str] = set()

    def attach(self, condensed: bool) -> None:
        for handler in logging.getLogger("snakemake.logging").handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(self._watch_refusals)
                handler.addFilter(self if condensed else logging.Filter())
        previous = signal.getsignal(signal.SIGINT)
        if callable(previous) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, partial(self._interrupt, previous))

    def filter(self, record: logging.LogRecord) -> bool:
        if self._interrupted:  # the jobs that Ctrl-C stops have not failed
            return False
        event = str(getattr(record, "event", ""))
        exception = getattr(record, "exception", None)
        self._running |= event == "workflow_started"
        if record.msg == NOTHING_TO_BE_DONE_MSG:
            self._when_idle()
        elif event == "progress":
            self._advance(record.__dict__["done"], record.__dict__["total"])
        elif event == "job_error":
            return not self._explain(record.__dict__["rule_name"], record.__dict__["log"])
        if record.levelno > logging.INFO:  # a failed job is also told as errors that add nothing
            aftermath = self._causes and exception in (None, "WorkflowError")
            return not (aftermath or (self._running and exception == "RuleException"))
        return record.module == "conda" or not (self._running or record.module == "api")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _watch_refusals(self, record: logging.LogRecord) -> bool:
        if getattr(record, "exception", None) == "LockException":
            self._when_locked()
        if "Target rules may not contain wildcards" in str(record.msg):
            sys.exit(
                f"{ERROR_MARK}That stage has a job for each corpus, method or size. Its target "
                "ends in _all, as in train_all."
            )
        return True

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
