"""Writes the tables of settings.md from the command's flags and the settings: `make reference`."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from termkernel.cli.app import app
from termkernel.config.schema import Settings
from termkernel.options import READING_OPTIONS
from termkernel.workflow.config_schema import comments

PAGE = Path(__file__).with_name("settings.md")
COMMANDS: dict[str, Any] = get_command(app).commands  # type: ignore[attr-defined]


def table(header: str, rows: Iterable[list[str]]) -> str:
    lines = [header.split(","), ["---"] * len(header.split(",")), *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in escaped)


def described(flag: Any) -> tuple[str, str]:
    spelling = ", ".join([*flag.opts, *flag.secondary_opts])
    meaning = flag.help or ""
    if isinstance(flag.show_default, str):
        meaning += f" Default: {flag.show_default}."
    elif flag.default and not flag.is_flag:
        meaning += f" Default: `{flag.default}`."
    return f"`{spelling} {flag.metavar}`" if flag.metavar else f"`{spelling}`", meaning.strip()


def flags(for_reading: bool) -> Iterator[list[str]]:
    """A flag that means the same to several commands has one row."""
    takers = defaultdict(list)
    for name, command in COMMANDS.items():
        for flag in command.params:
            if flag.param_type_name == "option" and (flag.name in READING_OPTIONS) == for_reading:
                takers[described(flag)].append(name)
    for (spelling, meaning), names in takers.items():
        others = [name for name in COMMANDS if name not in names]
        where = f"all but {', '.join(others)}" if len(others) < len(names) else ", ".join(names)
        yield [spelling, where, meaning]


def settings() -> Iterator[list[str]]:
    defaults = Settings().model_dump()
    for (section, key), comment in comments().items():
        default = defaults[section][key] if section else defaults[key]
        is_section = isinstance(default, dict) and default
        if is_section or (section == "corpus" and key in READING_OPTIONS):
            continue
        shown = json.dumps(default).strip('"').removesuffix(".0")
        shown = "see `config.yaml`" if "://" in shown else f"`{shown}`"
        yield [f"`{section}.{key}`" if section else f"`{key}`", shown, comment]


def with_tables(page: str) -> str:
    tables = {
        "flags": table("Flag,Commands,Meaning", flags(for_reading=False)),
        "reading": table("Flag,Commands,Meaning", flags(for_reading=True)),
        "settings": table("Key,Default,Meaning", settings()),
    }
    between_marks = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return between_marks.sub(lambda found: f"{found[1]}\n{tables[found[2]]}\n{found[3]}", page)


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text("utf-8")), "utf-8")
