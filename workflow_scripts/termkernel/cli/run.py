"""`termkernel run`: Snakemake on the workflow that came with the library."""

import re
import sys
from importlib.util import find_spec
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any

import yaml

from termkernel.errors import TermKernelError, missing_extra, suggest
from termkernel.home import HOME

SLURM_PROFILE = HOME / "profiles" / "slurm"


def run_workflow(
    words: list[str], settings: dict[str, Any], corpus: dict[str, Any], own_flags: list[str]
) -> None:
    """`words` holds the data and Snakemake's arguments; only its parser can tell them apart."""
    on_slurm = {"slurm", "--profile=slurm", "--executor=slurm"} & set(words)
    if on_slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise missing_extra("Slurm needs", "slurm")
    from snakemake import cli
    from snakemake.exceptions import print_exception

    parsed, unknown = cli.get_argument_parser().parse_known_args(words)
    if strange := [word.partition("=")[0] for word in unknown if word.startswith("-")]:
        raise TermKernelError(f"Unknown flag {strange[0]}. {suggest(strange[0], own_flags)}")
    if data := [word for word in (*parsed.targets, *unknown) if not _is_stage(word)]:
        for word in data[1:]:
            if not Path(word).expanduser().exists():
                raise TermKernelError(f"{word} does not exist. Lists take commas: --methods T,EW")
        corpus = {**corpus, "path": data if len(data) > 1 else data[0]}
        for word in data:
            words.remove(word)

    defaults = ["--snakefile", str(HOME / "Snakefile")]
    if not parsed.workflow_profile:  # Snakemake would take anything here that is named "default"
        own = Path("profiles/default")
        defaults += ["--workflow-profile", str(own if any(own.glob("*.yaml")) else HOME / own)]
    profiles = parsed.profile or []
    if "slurm" in profiles and not cli.get_profile_dir("slurm"):
        words = _with_packaged_profile(words)
    elif parsed.executor == "slurm" and not profiles:
        defaults += ["--profile", str(SLURM_PROFILE)]
    elif not (profiles or parsed.cores or parsed.jobs):
        defaults += ["--cores", "all"]

    # As the last entries of --config, our flags win, and reach cluster jobs too.
    flags = {**settings, **({"corpus": corpus} if corpus else {})}
    if data:
        flags["corpora"] = None
    try:
        parser, arguments = cli.parse_args([*words, *defaults])
        arguments.config = [*(arguments.config or ()), *starmap(_entry, flags.items())]
        succeeded = cli.args_to_api(arguments, parser)
    except Exception as error:  # as Snakemake's own command ends
        print_exception(error)
        succeeded = False
    sys.exit(not succeeded)


def _entry(key: str, value: Any) -> str:
    """Quoted YAML, between marks that keep Snakemake from stripping the quotes."""
    line = yaml.safe_dump(value, default_style='"', default_flow_style=True, width=sys.maxsize)
    return f"{key}=--- {line.strip()} #"


def _is_stage(word: str) -> bool:
    rules = b"".join(map(Path.read_bytes, [HOME / "Snakefile", *HOME.glob("rules/*.smk")]))
    names = re.findall(r"rule (\w+):", rules.decode())
    return (word in names or word.removesuffix("_all") in names) and not Path(word).exists()


def _with_packaged_profile(words: list[str]) -> list[str]:
    return [
        word.removesuffix("slurm") + str(SLURM_PROFILE)
        if word == "--profile=slurm" or (before, word) == ("--profile", "slurm")
        else word
        for before, word in pairwise(["", *words])
    ]
