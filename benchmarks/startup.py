"""What users wait for, against another checkout of termkernel: startup.py CHECKOUT

The texts are clinc150's. The first run starts with an empty cache, so compiling is part of it.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from model import clinc150

ENCODING = """
import time, pandas, termkernel
rows = pandas.read_csv("few.csv")
model = termkernel.TextClassifier("EMBED").fit(list(rows.text[:50]), list(rows.label[:50]))
started = time.perf_counter()
model.predict(list(rows.text[50:]))
print((len(rows) - 50) / (time.perf_counter() - started))
"""
FIRST_RUN = "run short.csv --sizes 100,500,all --repeats 3 --methods T,CW,EW,TS,HYBRID,LINEAR"


def measure(checkout: Path) -> dict[str, float]:
    folder = Path(tempfile.mkdtemp(dir="."))
    for file in Path().glob("*.csv"):
        (folder / file.name).symlink_to(file.resolve())
    own = {"PYTHONPATH": str(checkout / "workflow_scripts"), "TERMKERNEL_CACHE": "cache"}
    own["PYTHONDONTWRITEBYTECODE"] = ""  # or every job would compile the library's source

    def python(*words: str) -> tuple[float, float, float, bytes]:
        """Seconds, processor seconds, the largest process's peak in GB, and the output."""
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *words],
            cwd=folder,
            env=os.environ | own,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdout
        output, (_, status, used) = process.stdout.read(), os.wait4(process.pid, 0)
        if status:
            sys.exit(f"This failed in {checkout}: {words}")
        processor = used.ru_utime + used.ru_stime
        return time.perf_counter() - started, processor, used.ru_maxrss / 1e6, output

    def termkernel(line: str) -> tuple[float, float, float, bytes]:
        return python("-m", "termkernel", *line.split())

    first, second = termkernel(FIRST_RUN), termkernel(f"{FIRST_RUN} --outdir second")
    termkernel("fit few.csv -o model")
    one = min(termkernel("predict model one.csv") for _ in range(7))
    encoded = python("-c", ENCODING)
    return {
        "first run, processor s": first[1],
        "first run, GB": first[2],
        "the same with compiled loops, processor s": second[1],
        "one text by the command, s": one[0],
        "one text by the command, GB": one[2],
        "encoded texts/s": float(encoded[3]),
        "encoding, GB": encoded[2],
    }


def main(other: str) -> None:
    checkouts = {"this": Path(__file__).resolve().parents[1], "other": Path(other).resolve()}
    few, every = (
        pd.DataFrame({"text": x, "label": y}) for x, y, _, _ in map(clinc150, (1500, 15_000))
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        few.to_csv("few.csv", index=False)
        few[["text"]][:1].to_csv("one.csv", index=False)
        every[every.label.isin(every.label.unique()[:25])].to_csv("short.csv", index=False)
        table = pd.DataFrame({name: measure(path) for name, path in checkouts.items()})
    print(table.assign(ratio=table.this / table.other).round(2).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
