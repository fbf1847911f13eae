"""A web service for a termkernel model. docs/production.md explains it.

MODEL=router.model uvicorn service:app
"""

import os
from typing import Annotated, Any

import numpy as np
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from termkernel import TermKernelClassifier

MOST_TEXTS = 1000
MOST_CHARACTERS = 20_000

# Loaded once for each process, and shared by its threads.
model = TermKernelClassifier.load(os.environ["MODEL"])
model.predict(["The first call loads the libraries, so no request has to wait for that."])
app = FastAPI()


def without_half_characters(text: Any) -> Any:
    """A client that cuts a text to length may cut an emoji in two."""
    return text.encode(errors="replace").decode() if isinstance(text, str) else text


Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_CHARACTERS),
    BeforeValidator(without_half_characters),
]


class Request(BaseModel):
    texts: list[Text] = Field(min_length=1, max_length=MOST_TEXTS)


class Result(BaseModel):
    label: Any  # null where the model leaves the text to a person
    probabilities: dict[str, float] | None  # null if the model has none


@app.exception_handler(RequestValidationError)
def refuse(request: Any, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own reply repeats the input, and fails on what JSON cannot hold, such as NaN."""
    faults = [{key: fault[key] for key in ("type", "loc", "msg")} for fault in error.errors()]
    return JSONResponse({"detail": faults}, status_code=422)


# Not `async`: FastAPI then calls it in a thread, and goes on accepting requests.
@app.post("/classify")
def classify(request: Request) -> list[Result]:
    texts = request.texts
    labels = model.answer(texts) if model.accuracy or model.recall else model.predict(texts)
    return [
        Result(label=np.asarray(label).tolist(), probabilities=by_class)
        for label, by_class in zip(labels, probabilities(texts), strict=True)
    ]


def probabilities(texts: list[str]) -> list[dict[str, float] | None]:
    if not hasattr(model, "predict_proba"):
        return [None] * len(texts)
    names = list(map(str, model.classes_))
    return [dict(zip(names, row, strict=True)) for row in model.predict_proba(texts).tolist()]
