"""What a model's file gives away of its training rows. docs/production.md has the whole of it."""

from termkernel.features.columns import Columns
from termkernel.features.embedding import Embedding
from termkernel.features.lsi import Projection
from termkernel.features.texts import FittedView
from termkernel.features.vectors import Vectors
from termkernel.model.model import Model
from termkernel.svm.blend import Blend
from termkernel.svm.blocks import Predictor
from termkernel.svm.machine import KernelMachine
from termkernel.svm.primal_machine import PrimalMachine

GUARD = "Guard the file as you would those texts."
# What a model with hashed terms keeps of a row in a view whose kernel is not linear.
SKETCHES = {
    Projection: None,  # it rests on common terms alone
    Embedding: "the encoders' vectors, which tell what a text is about",
    Columns: "their dates, rounded numbers and hashed categories",
    Vectors: "their vectors",
}


def what_is_given_away(model: Model) -> str | None:
    """A sentence, unless the file has only weights, hashed terms and the texts' topics."""
    views = _views_with_rows(model, model.predictor)
    if not model.tokeniser.hashed and not views:
        return f"{model.method} keeps every word of the training texts readable. {GUARD}"
    if not (model.tokeniser.hashed and all(type(view) in SKETCHES for view in views)):
        return (
            f"{model.method} needs its support vectors, from which training texts can be read "
            f"back. {GUARD}"
        )
    sketches = dict.fromkeys(filter(None, (SKETCHES[type(view)] for view in views)))
    if not sketches:
        return None
    return f"The file holds no text. For training rows, it does hold {'; and '.join(sketches)}."


def _views_with_rows(model: Model, predictor: Predictor) -> list[FittedView]:
    if isinstance(predictor, Blend):
        return [view for part in predictor.parts for view in _views_with_rows(model, part)]
    if isinstance(predictor, PrimalMachine):
        return [model.views[position] for position in predictor.landmark_positions]
    return list(model.views) if isinstance(predictor, KernelMachine) else []
