"""A small experiment in a folder of its own, run through the real workflow."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

import forked_snakemake
from synthetic import write_sgml_corpus
from termkernel.config.load import merge

CHECKOUT = Path(__file__).resolve().parents[1]
WORKFLOW = ("Snakefile", "config.yaml", "envs", "profiles", "rules", "workflow_scripts")
SMALL = {
    "sample_sizes": [20, 60],
    "methods": ["CW", "EW"],
    "repeats": 3,
    "corpus": {
        "reuters": "corpus",
        "verify": False,
        "categories": 4,
        "urls": [],
        "conda_fallback": False,
    },
}


def environment(**variables):
    inherited = {k: v for k, v in os.environ.items() if k != "TERMKERNEL_REUTERS"}
    return inherited | variables


def termkernel(folder, *words, check=True, **options):
    command = [sys.executable, "-m", "termkernel", *map(str, words)]
    return checked(command, folder, environment(), check, **options)


def checked(command, folder, variables, check=True, **options):
    done = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, **options
    )
    return succeeded(done) if check else done


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def jobs_in(log, finished_only=False):
    """Name the jobs of a Snakemake log, as in "train CW 20"."""
    finished = set(re.findall(r"Finished jobid: (\d+)", log))
    names = []
    for rule, body in re.findall(r"^(?:local)?rule (\w+):\n((?: +.*\n)+)", log, re.MULTILINE):
        number = re.search(r"jobid: (\d+)", body)[1]
        wildcards = re.findall(r"=([^,]+)", "".join(re.findall(r"wildcards: (.*)", body)))
        if rule != "all" and (number in finished or not finished_only):
            names.append(" ".join([rule, *wildcards]))
    return names


class Project:
    def __init__(self, folder, code=CHECKOUT):
        self.folder, self.code, self.variables = folder, code, {}

    @classmethod
    def create(cls, folder, **settings):
        write_sgml_corpus(folder / "corpus")
        (folder / "config.yaml").write_text(yaml.safe_dump(merge(SMALL, settings)))
        return cls(folder)

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True, dirs_exist_ok=True)
        return Project(folder, self.code)

    def configure(self, **settings):
        path = self.folder / "config.yaml"
        path.write_text(yaml.safe_dump(merge(yaml.safe_load(path.read_text()), settings)))

    def install_code(self):
        """Switch to a new copy of the workflow, with new modification times."""
        self.code = self.folder / "code"
        self.code.mkdir()
        for name in WORKFLOW:
            if (CHECKOUT / name).is_dir():
                shutil.copytree(CHECKOUT / name, self.code / name, copy_function=shutil.copy)
            else:
                shutil.copy(CHECKOUT / name, self.code)
        return self.code

    def edit(self, module, old, new):
        path = self.install_code() / "workflow_scripts" / "termkernel" / module
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def command(self, *words, cores=2):
        snakefile = str(self.code / "Snakefile")
        return [sys.executable, "-m", "snakemake", *words, "-s", snakefile, "--cores", str(cores)]

    def run(self, *words, cores=2, check=True):
        command = self.command(*words, cores=cores)
        done = forked_snakemake.run(command, self.folder, environment(**self.variables))
        return succeeded(done) if check else done

    def run_on_slurm(self, *targets):
        quick = "--slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1"
        flags = f"--profile slurm --slurm-status-command squeue {quick}"
        termkernel(self.folder, "run", *targets, *flags.split())

    def planned(self, *words):
        return set(jobs_in(self.run(*words, "--dry-run").stdout))

    def finished(self):
        """Every job that has finished in this folder, in any run."""
        logs = sorted((self.folder / ".snakemake" / "log").glob("*.log"))
        return [job for log in logs for job in jobs_in(log.read_text(), finished_only=True)]

    def results(self, outdir="results"):
        names = ("*.csv", "*.md", "*.tex", "*.png", "samples/**/*.json", "weights/*/*")
        files = (path for name in names for path in (self.folder / outdir).glob(name))
        return {str(path.relative_to(self.folder / outdir)): path.read_bytes() for path in files}
