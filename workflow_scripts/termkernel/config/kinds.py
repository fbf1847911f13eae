"""The kinds of value that settings take, each with the words that an error uses for it."""

import re
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictFloat,
    StrictInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from termkernel.errors import suggest
from termkernel.plugins import is_own


class UnknownKey(ValueError):
    def __init__(self, key: object, hint: str) -> None:
        super().__init__(f"unknown setting. {hint}")
        self.key = key


class Section(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if given is None:  # a section whose lines are all commented out
            return {}
        if not isinstance(given, dict):
            raise ValueError(f"{given!r} should be a section with {', '.join(cls.model_fields)}.")
        for key in given:
            if key not in cls.model_fields:
                raise UnknownKey(key, suggest(key, cls.model_fields))
        return given

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


def expecting(description: str, *words: str) -> WrapValidator:
    """Replace pydantic's complaint about each member of a union by one sentence."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value.strip() if isinstance(value, str) else value)
        except ValidationError:
            near = suggest(value, words) if words and isinstance(value, str) else ""
            hint = f" {near}" if near.startswith("Did") else ""
            raise ValueError(f"{value!r} is not {description}.{hint}") from None

    return WrapValidator(validate)


def one_of(*words: str, or_own: bool = False) -> WrapValidator:
    """Accept these words in any letter case. `or_own` accepts a user's function too."""
    spelling = {word.casefold(): word for word in words}

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        if or_own and is_own(value):
            return value
        if (word := str(value).strip().casefold()) not in spelling:
            own = " For your own, write file.py:name." if or_own else ""
            raise ValueError(f"{value!r} is not a choice. {suggest(value, words)}{own}")
        return spelling[word]

    choices: Any = Literal[words]
    own = Annotated[str, Field(pattern=":")]
    return WrapValidator(validate, json_schema_input_type=choices | own if or_own else choices)


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError
    return value


def _listed(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _number_as_written(value: Any) -> Any:
    """Keep 1 and 1.0 apart, also when they arrive as text."""
    if isinstance(value, str):
        return int(value) if value.isdigit() else float(value)
    return value


def _per_class(value: Any) -> str:
    if not (
        found := re.fullmatch(
            r"([1-9][0-9]*)[ /_-]*(shots?|(per[ _-]?)?class)", str(value).strip(), re.I
        )
    ):
        raise ValueError
    return f"{found[1]}-shot"


Shots = Annotated[str, Field(pattern=r"^\d+-shot$"), BeforeValidator(_per_class)]
Whole = Annotated[int, BeforeValidator(_not_a_flag), Field(ge=0), expecting("a whole number")]
Count = Annotated[Whole, Field(ge=1), expecting("a whole number of at least 1")]
Folds = Annotated[Whole, Field(ge=2), expecting("a whole number of at least 2")]
Number = Annotated[float, BeforeValidator(_not_a_flag), expecting("a number")]
Positive = Annotated[Number, Field(gt=0), expecting("a positive number")]
Share = Annotated[Number, Field(gt=0, lt=1), expecting("a number between 0 and 1")]
CountOrShare = Annotated[
    Annotated[StrictInt, Field(ge=1)] | Annotated[StrictFloat, Field(gt=0, le=1)],
    BeforeValidator(_number_as_written),
    expecting("a whole number, or a fraction up to 1.0"),
]
Flag = Annotated[bool, expecting("true or false")]
Text = Annotated[str, Field(min_length=1), expecting("a text")]
Texts = Annotated[
    list[Text], BeforeValidator(_listed, json_schema_input_type=list[Text] | Text | None)
]
Positives = Annotated[list[Positive], expecting("a list of positive numbers")]
Sigma = Annotated[Literal["scale"] | Positive, expecting("scale or a positive number", "scale")]
