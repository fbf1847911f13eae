"""What a model's surest answers on the test texts say about automating."""

from typing import Any

from termkernel.reporting.wording import listed

AIMS = (0.9, 0.95, 0.99)


def automatable(method: str, answering: list[dict[str, Any]]) -> str:
    """The largest shares that reached some accuracies. Picked in hindsight, they bound nothing."""
    surest = answering[0]
    overall = answering[-1]["accuracy"]["value"]
    sentence = f"{method} was right on {overall:.1%} of the test texts"
    parts = []
    for aim in AIMS:
        if reached := [each for each in answering if each["accuracy"]["value"] >= aim > overall]:
            parts.append(_observed(reached[-1]))
    if parts:
        return (
            f"{sentence}. With cuts picked in hindsight, it was right "
            f"{listed(dict.fromkeys(parts))}; on new texts it may do worse."
        )
    if overall < AIMS[0] and surest["answered"] < 1:
        return f"{sentence}, and {_observed(surest)}."
    return f"{sentence}."


def _observed(point: dict[str, Any]) -> str:
    return f"on {point['accuracy']['value']:.1%} of its surest {point['answered']:.0%}"
