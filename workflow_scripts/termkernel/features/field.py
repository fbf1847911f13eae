"""A view of one text field, where other views read the joined text."""

from dataclasses import dataclass
from typing import Any

from termkernel.features.texts import FittedView, Texts, restore_view
from termkernel.svm.blocks import Matrix


@dataclass(frozen=True)
class FieldView:
    field: str
    view: FittedView

    def transform(self, texts: Texts) -> Matrix:
        return self.view.transform(texts.of_field(self.field))

    def stored(self) -> dict[str, Any]:
        return {"kind": "field", "field": self.field, "view": self.view.stored()}


def restore(field: str, view: dict[str, Any]) -> FieldView:
    return FieldView(field, restore_view(**view))
