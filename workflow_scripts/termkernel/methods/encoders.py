"""Which encoders a definition's views ask for."""

from dataclasses import replace
from typing import Any

from termkernel.settings.method import AUTOMATIC, View
from termkernel.settings.schema import EncoderSettings

Named = str | EncoderSettings | None  # a name stands for a section with that `model`
NAMING = {"model", "models"}


def asked_encoders(of_view: Named, of_definition: Named, usual: EncoderSettings) -> list[dict]:
    """A view's `encoder` goes before its definition's, and that before the `usual` setting.

    But `auto` gives way to the models that either of those names.
    """
    own = _as_keys(of_view)
    above = _as_keys(of_definition)
    if own.get("model") == AUTOMATIC and (above.keys() & NAMING or usual.models):
        del own["model"]
    if own.keys() & NAMING:
        above = {key: above[key] for key in above.keys() - NAMING}
    given = above | own
    # A prompt or a pooling suits one model only.
    inherited = usual.model_dump(include={"max_tokens"} if given.keys() & NAMING else None)
    settings = EncoderSettings(**inherited | given).model_dump()
    models = dict.fromkeys(settings.pop("models") or [settings["model"]])
    return [settings | {"model": model} for model in models]


def _as_keys(named: Named) -> dict[str, Any]:
    if named is None:
        return {}
    return {"model": named} if isinstance(named, str) else named.given()


def sharing_passes(views: list[View]) -> list[View]:
    """If any view needs an encoder's inner layers, all its views read the pass that gives them."""
    pretrained = [view.options for view in views if view.is_pretrained]
    with_layers = [each["encoder"] for each in pretrained if each["part"] != "output"]

    def marked(view: View) -> View:
        encoder = view.options["encoder"]
        encoder = encoder | {"inner_layers": encoder in with_layers}
        return replace(view, options=view.options | {"encoder": encoder})

    return [marked(view) if view.is_pretrained else view for view in views]
