"""What users wait for, against another checkout of termkernel: startup.py CHECKOUT

The texts are clinc150's. The first run starts with an empty cache, so compiling is part of it.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from model import clinc150

ENCODING = """
import time, pandas, termkernel
rows = pandas.read_csv("few.csv")
model = termkernel.TermKernelClassifier("EMBED").fit(list(rows.text[:50]), list(rows.label[:50]))
started = time.perf_counter()
model.predict(list(rows.text[50:]))
print((len(rows) - 50) / (time.perf_counter() - started))
"""
FIRST_RUN = "run short.csv --sizes 100,500,all --repeats 3 --methods T,CW,EW,TS,HYBRID,LINEAR"


@dataclass(frozen=True)
class Usage:
    seconds: float
    processor_seconds: float
    peak_gb: float  # of the largest process
    output: bytes


def measure(checkout: Path) -> dict[str, float]:
    folder = Path(tempfile.mkdtemp(dir="."))
    for file in Path().glob("*.csv"):
        (folder / file.name).symlink_to(file.resolve())
    own = {"PYTHONPATH": str(checkout / "workflow_scripts"), "TERMKERNEL_CACHE": "cache"}
    own["PYTHONDONTWRITEBYTECODE"] = ""  # or every job would compile the library's source

    def python(*words: str) -> Usage:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *words],
            cwd=folder,
            env=os.environ | own,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdout
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"This failed in {checkout}: {words}")
        processor = used.ru_utime + used.ru_stime
        return Usage(time.perf_counter() - started, processor, used.ru_maxrss / 1e6, output)

    def termkernel(line: str) -> Usage:
        return python("-m", "termkernel", *line.split())

    first = termkernel(FIRST_RUN)
    second = termkernel(f"{FIRST_RUN} --outdir second")
    termkernel("fit few.csv -o model")
    tries = [termkernel("predict model one.csv") for _ in range(7)]
    one = min(tries, key=lambda usage: usage.seconds)
    encoded = python("-c", ENCODING)
    return {
        "first run, processor s": first.processor_seconds,
        "first run, GB": first.peak_gb,
        "the same with compiled loops, processor s": second.processor_seconds,
        "one text by the command, s": one.seconds,
        "one text by the command, GB": one.peak_gb,
        "encoded texts/s": float(encoded.output),
        "encoding, GB": encoded.peak_gb,
    }


def main(other: str) -> None:
    checkouts = {"this": Path(__file__).resolve().parents[1], "other": Path(other).resolve()}
    few, _ = clinc150(1500)
    every, _ = clinc150(15_000)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        few.to_csv("few.csv", index=False)
        few[["text"]][:1].to_csv("one.csv", index=False)
        every[every.label.isin(every.label.unique()[:25])].to_csv("short.csv", index=False)
        table = pd.DataFrame({name: measure(path) for name, path in checkouts.items()})
    print(table.assign(ratio=table.this / table.other).round(2).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
