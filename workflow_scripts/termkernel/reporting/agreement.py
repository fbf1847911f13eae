"""The coders' agreement in plain words, and as a table for the terminal."""

from collections.abc import Iterator
from typing import Any

from termkernel.io.notes import counted
from termkernel.reporting.wording import figure

MOST_CLASSES = 30
WIDTH = 27  # of a figure with its interval, and a gap


def agreement_sentence(found: dict[str, Any]) -> str:
    overall = found["all"]
    texts = counted(overall["texts"], "text")
    return (
        f"{len(found['coders'])} coders differ on {found['disputes']:,} of the {texts} that "
        "several have labelled: Krippendorff's α is "
        f"{figure(overall['alpha'], 'z.3f')}, and {found['kappa_by']}'s κ "
        f"{figure(overall['kappa'], 'z.3f')}, with 95% intervals. 1 is full agreement, and 0 is "
        "no better than chance."
    )


def agreement_table(found: dict[str, Any]) -> Iterator[str]:
    """Each class against all the others, the least reliable first."""

    def alpha(name: str) -> float:
        value = found["classes"][name]["alpha"]["value"]
        return 1 if value is None else value

    kappa = f"{found['kappa_by']}'s κ"
    yield f"{'α':{WIDTH}}{kappa:{WIDTH}}  Texts  Class, as any coder gave it"
    names = sorted(found["classes"], key=alpha)
    for name in names[:MOST_CLASSES]:
        each = found["classes"][name]
        figures = "".join(f"{figure(each[key], 'z.3f'):{WIDTH}}" for key in ("alpha", "kappa"))
        yield f"{figures}{each['texts']:7,}  {name}"
    if more := len(names[MOST_CLASSES:]):
        yield f"... and {more:,} more reliable classes, which termkernel.agreement lists."


def agreement_lines(found: dict[str, Any] | None) -> list[str]:
    return [agreement_sentence(found), *agreement_table(found)] if found else []


def model_agreement_sentence(found: dict[str, Any]) -> str:
    def agree(figures: dict[str, Any]) -> str:
        return f"{figure(figures['agreement'], '.1%')}, with κ {figure(figures['kappa'], 'z.2f')}"

    return (
        f"Of {counted(found['texts'], 'text')} with several coders, two coders agree on "
        f"{agree(found['coders'])}. The model and a coder agree on {agree(found['model'])}."
    )
