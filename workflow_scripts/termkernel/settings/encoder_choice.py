"""What was open about a method's encoders, as plain data. views/encoder_choice.py finds it out."""

from dataclasses import dataclass, field, replace

from termkernel.errors import TermKernelError
from termkernel.settings.method import AUTOMATIC, Method, View, rescaled


@dataclass(frozen=True)
class EncoderChoice:
    """The workflow makes it where there is a network, and hands it on as JSON."""

    automatic: list[str] = field(default_factory=list)  # the models that `auto` stands for
    without_layers: list[str] = field(default_factory=list)  # those that give no inner layers

    def encoders(self, asked: dict) -> list[dict]:
        """The settings of each encoder that a view's `encoder` stands for."""
        models = self.automatic if asked["model"] == AUTOMATIC else [asked["model"]]
        return [
            asked | {"model": model, "inner_layers": self._has_layers(asked, model)}
            for model in models
        ]

    def applied_to(self, method: Method) -> Method:
        views = [each for view in method.views for each in self._views_for(view)]
        possible = [view for view in views if not _lacks_its_part(view)]
        if not possible:
            raise TermKernelError(f"{method.name} reads only inner layers, so no view is left.")
        if len(possible) < len(views):
            possible = rescaled(possible)
        return replace(method, views=tuple(possible))

    def _has_layers(self, asked: dict, model: str) -> bool:
        return asked["inner_layers"] and model not in self.without_layers

    def _views_for(self, view: View) -> list[View]:
        if not view.is_pretrained:
            return [view]
        encoders = self.encoders(view.options["encoder"])
        return view.for_each(encoders)


def _lacks_its_part(view: View) -> bool:
    if not view.is_pretrained:
        return False
    return view.options["part"] != "output" and not view.options["encoder"]["inner_layers"]
