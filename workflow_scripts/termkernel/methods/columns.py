"""The views that a table's columns add to a method."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from termkernel.config.method import (
    Method,
    TokeniserOptions,
    View,
    ViewOptions,
    column_title,
    rescaled,
)
from termkernel.data.fields import Field, is_table, names_of
from termkernel.errors import TermKernelError, suggest
from termkernel.features import columns, terms, vectors
from termkernel.io.notes import listed
from termkernel.methods.keys import CHARACTERS
from termkernel.options import option

# Starting kernel weights, beside 1 for all the views of the joined text. A column's is then
# multiplied by its relevance.
TEXT_FIELD = 0.08
COLUMN = 0.4
ALL_COLUMNS = 1.3
VECTOR = 2.0
VECTOR_WIDTHS = (1.0, 0.5)  # as factors of σ
MOST_WITH_OWN_KERNELS = 40  # more columns are only taken together


def with_columns(method: Method, fields: Sequence[Field]) -> Method:
    """Return the method as it is trained on rows with these fields."""
    texts = names_of("text", fields) if is_table(fields) else []
    for name in (view.field for view in method.views):
        if name and name not in texts:
            hint = suggest(name, texts) if texts else "Give the data at least one more column."
            raise TermKernelError(f"{method.name}: there is no text field '{name}'. {hint}")
    if not is_table(fields):
        if method.hands_over_texts and method.reads_columns:
            raise TermKernelError(
                f"{method.name} asks for a table, but the rows have only a text. Add columns with "
                f"{option('column')}."
            )
        return method
    if not method.reads_columns:
        if not texts:
            raise TermKernelError(
                f"{method.name} reads only text, and none of the columns is one. Use AUTO, or set "
                "columns: true in its definition."
            )
        return method
    if method.hands_over_texts:
        (view,) = method.views
        return replace(method, views=(view.with_options(fields=tuple(fields)),))
    views = [*(method.views if texts else ()), *_views(method, fields)]
    return replace(method, views=tuple(rescaled(views)))


def unread_columns(method: Method, fields: Sequence[Field]) -> Iterator[str]:
    """A warning, if there are such."""
    others = [field.name for field in fields if field.kind != "text"]
    if others and not method.reads_columns:
        yield (
            f"{method.name} reads only the text, and not {listed(others, 8)}. For those, use AUTO, "
            "or set columns: true in its definition."
        )


def _views(method: Method, fields: Sequence[Field]) -> Iterator[View]:
    texts = names_of("text", fields)
    options: ViewOptions
    of_characters = TokeniserOptions.of(**vars(method.tokeniser) | CHARACTERS)
    tokenisers = {"words": method.tokeniser, "characters": of_characters}
    for name in texts if len(texts) > 1 else ():  # a lone one is the joined text
        for unit, tokeniser in tokenisers.items():
            options = terms.Options(tokeniser, "tfidf")
            view = _view(f"{unit}:{name}", column_title(name), "terms", options, TEXT_FIELD / 2)
            if method.hashes_terms:
                view = replace(view.hashed(), kernel="linear")
            yield replace(view, field=name)

    plain = tuple(each for each in fields if each.kind not in ("text", "vector"))
    for each in plain if len(plain) <= MOST_WITH_OWN_KERNELS else ():
        options = columns.Options((each,))
        yield _view(f"column:{each.name}", column_title(each.name), "columns", options, COLUMN)
    if len(plain) > 1:
        options = columns.Options(plain)
        yield _view("columns", "the columns together", "columns", options, ALL_COLUMNS)

    for each in (each for each in fields if each.kind == "vector"):
        options = vectors.Options((each,))
        weight = VECTOR / len(VECTOR_WIDTHS)
        view = _view(f"vectors:{each.name}", column_title(each.name), "vectors", options, weight)
        yield from (replace(view, normalize=False, sigma_factor=width) for width in VECTOR_WIDTHS)


def _view(name: str, title: str, kind: str, options: ViewOptions, weight: float) -> View:
    return View(name, title, kind, options, fit_on="pool", normalize=True, kernel_weight=weight)
