"""Settling a method's encoders, which can depend on the texts and on what each encoder gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from termkernel.encoders.files import BERT, find_encoder
from termkernel.encoders.language import suited_encoders
from termkernel.errors import TermKernelError
from termkernel.progress import announce
from termkernel.settings.method import AUTOMATIC, Method, View, rescaled, short_name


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


def settle_encoders(method: Method, texts: Sequence[str]) -> Method:
    """Return the method as it is trained on these texts."""
    return choose_encoders(method.name, method.encoders, texts).applied_to(method)


def choose_encoders(method: str, asked: Sequence[dict], texts: Sequence[str]) -> EncoderChoice:
    """`asked` are the `encoders` of the method with that name. The choice is announced."""
    choice = EncoderChoice()
    if any(each["model"] == AUTOMATIC for each in asked):
        models, reason = suited_encoders(texts)
        names = " and ".join(map(short_name, models))
        announce(f"{method} reads with {names}, since {reason}.")
        choice = EncoderChoice(list(models))
    without_layers = [
        encoder["model"]
        for each in asked
        for encoder in choice.encoders(each)
        if encoder["inner_layers"] and find_encoder(**encoder).runtime != BERT
    ]
    for model in without_layers:
        announce(f"{model} is no plain BERT model, so {method} does without its inner layers.")
    return replace(choice, without_layers=without_layers)


def _lacks_its_part(view: View) -> bool:
    if not view.is_pretrained:
        return False
    return view.options["part"] != "output" and not view.options["encoder"]["inner_layers"]
