"""Time the default experiment, from a cached download to the table, against plain_script.py."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent


def timed(*arguments: str | Path) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", default=str(os.cpu_count()))
    cores = parser.parse_args().cores
    if named := os.environ.get("TERMKERNEL_REUTERS"):
        os.environ["TERMKERNEL_REUTERS"] = str(Path(named).resolve())

    with tempfile.TemporaryDirectory() as folder:
        snakemake = ["-m", "snakemake", "-s", str(HERE.parent / "Snakefile"), "-d", folder]
        timed(*snakemake, "--cores", cores, "--", "download")
        ours = timed(*snakemake, "--cores", cores, "--", "table")
        plain = timed(HERE / "plain_script.py", cores, Path(folder, "plain.csv"))
        first, second = (
            np.loadtxt(Path(folder, name), delimiter=",", skiprows=1)
            for name in ("results/table.csv", "plain.csv")
        )
    print(
        f"termkernel {ours:.0f} s, plain script {plain:.0f} s: {plain / ours:.1f}× on {cores} cores"
    )
    print(f"The tables differ by at most {np.abs(first - second).max():.4f}.")


if __name__ == "__main__":
    main()
