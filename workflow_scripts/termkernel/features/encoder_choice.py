"""Settling a method's encoders, which can depend on the texts and on what each encoder gives."""

from collections.abc import Sequence
from dataclasses import replace

from termkernel.config.method import AUTOMATIC, EncoderChoice, EncoderOptions, Method, short_name
from termkernel.features.encoders.files import BERT, find_encoder
from termkernel.features.encoders.language import suited_encoders
from termkernel.progress import announce


def settle_encoders(
    method: Method, texts: Sequence[str], class_texts: Sequence[str] = ()
) -> Method:
    """Return the method as it is trained on these texts, and on a list of classes."""
    is_read = method.reads_class_texts(has_list=True)
    choice = choose_encoders(method.name, method.encoders, texts, class_texts if is_read else ())
    return choice.applied_to(method)


def choose_encoders(
    method: str, asked: Sequence[EncoderOptions], texts: Sequence[str], class_texts: Sequence[str]
) -> EncoderChoice:
    """`asked` are the `encoders` of the method with that name. The choice is announced."""
    choice = EncoderChoice()
    if any(each.model == AUTOMATIC for each in asked):
        models, reason = suited_encoders(texts, class_texts)
        names = " and ".join(map(short_name, models))
        announce(f"{method} reads with {names}, since {reason}.")
        choice = EncoderChoice(list(models))
    without_layers = [
        encoder.model
        for each in asked
        for encoder in choice.encoders(each)
        if encoder.inner_layers and find_encoder(**vars(encoder)).runtime != BERT
    ]
    for model in without_layers:
        announce(
            f"{model} is no plain BERT or MPNet model, so {method} does without its inner layers."
        )
    return replace(choice, without_layers=without_layers)
