"""Which encoders a definition's views ask for."""

from dataclasses import replace
from typing import Any

from termkernel.settings.method import AUTOMATIC, View
from termkernel.settings.schema import EncoderSettings


def asked_encoders(own: str | EncoderSettings | None, usual: EncoderSettings) -> list[dict]:
    """`own` is a view's `encoder`, and `usual` the setting of that name.

    A prompt or a pooling suits one model only, so a view's own encoder does not inherit those.
    """
    if own is None or (own == AUTOMATIC and usual.models):
        settings = usual.model_dump(exclude={"models"})
        return [settings | {"model": model} for model in usual.models or [usual.model]]
    given: dict[str, Any] = {"model": own} if isinstance(own, str) else own.given()
    inherited = usual.model_dump(include={"model", "max_tokens"})
    named = EncoderSettings(**inherited | given)
    return asked_encoders(None, named)


def sharing_passes(views: list[View]) -> list[View]:
    """If any view needs an encoder's inner layers, all its views read the pass that gives them."""
    pretrained = [view.options for view in views if view.is_pretrained]
    with_layers = [each["encoder"] for each in pretrained if each["part"] != "output"]

    def marked(view: View) -> View:
        encoder = view.options["encoder"]
        encoder = encoder | {"inner_layers": encoder in with_layers}
        return replace(view, options=view.options | {"encoder": encoder})

    return [marked(view) if view.is_pretrained else view for view in views]
