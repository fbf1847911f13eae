"""The section `corpus` of the settings."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, create_model, model_validator

from termkernel.config.kinds import (
    Count,
    Flag,
    Section,
    Text,
    Texts,
    Whole,
    expecting,
    one_of,
)
from termkernel.io.numbered import sheets_in, unread_warnings
from termkernel.options import READING_OPTIONS, ReadOptions

OFFICIAL_URLS = (
    "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz",
    "https://archive.ics.uci.edu/static/public/137/reuters+21578+text+categorization+collection.zip",
    "http://www.daviddlewis.com/resources/testcollections/reuters21578/reuters21578.tar.gz",
)


class ChangedClass(Section):
    description: Texts = []
    was: Texts = []


class Split(NamedTuple):
    """To plan the jobs before any download."""

    training: int
    topics: int
    single_label: bool = False


REUTERS_SUBSETS = {
    "R8": Split(5485, 8, single_label=True),
    "R52": Split(6532, 52, single_label=True),
    "R90": Split(7770, 90),
}
REUTERS_SPLITS = {
    "ModApte": Split(9603, 120),
    "ModLewis": Split(13_625, 120),
    "ModHayes": Split(20_856, 120),
    **REUTERS_SUBSETS,
}
REUTERS_NAMES = ("reuters", "reuters21578", "reuters-21578", *map(str.lower, REUTERS_SUBSETS))
OF_CLASS_LIST = {"classes", "class_column", "description_column"}
Filled = Field(min_length=1)
# How a setting of each type is checked.
_KINDS: dict[Any, Any] = {Sequence[str]: Texts, str | None: Text | None, bool: Flag, int: Whole}
_reading_keys: dict[str, Any] = {
    name: (_KINDS.get(each.type, each.type), [] if each.default == () else each.default)
    for name, each in READING_OPTIONS.items()
}
_Reading: Any = create_model("Reading", __base__=Section, **_reading_keys)


class CorpusSettings(_Reading):
    name: Text | None = None
    mirror: Text = "https://raw.githubusercontent.com"
    categories: Annotated[
        Literal["auto", "all"] | Count | Annotated[list[Text], Filled],
        expecting("auto, all, a number or a list of names", "auto", "all"),
    ] = "auto"
    pool: Annotated[str, one_of("auto", "categorised", "all")] = "auto"
    test_documents: Annotated[str, one_of("all", "any_topic", "categorised")] = "all"
    classes: Annotated[
        Text | list[Text] | dict[Text, Texts | ChangedClass] | None,
        expecting("a path, a list of names, or a section of names and their descriptions"),
    ] = None

    reuters: Text | None = None
    edition: Annotated[str, one_of("auto", "official", "aptemod")] = "auto"
    split: Annotated[str, one_of(*REUTERS_SPLITS)] = "ModApte"
    urls: Texts = list(OFFICIAL_URLS)
    conda_fallback: Flag = True
    verify: Flag = True

    path: Annotated[Text | Annotated[list[Text], Filled] | None, expecting("a path or a list")] = (
        None
    )
    sheet_folder: Text | None = None
    separator: Annotated[str, Filled] | None = None  # unlike any other text, it may be a space

    @model_validator(mode="before")
    @classmethod
    def _split_of_subset(cls, given: Any) -> Any:
        """The name r8 stands for Reuters with the split R8."""
        if not isinstance(given, dict) or given.get("path"):
            return given
        if (subset := str(given.get("name")).strip().upper()) not in REUTERS_SUBSETS:
            return given
        if (split := str(given.get("split", subset))).upper() not in ("MODAPTE", subset):
            raise ValueError(f"{subset} is cut from ModApte, so it cannot have the split {split}.")
        return given | {"split": subset}

    @model_validator(mode="after")
    def _sheets_need_data(self) -> Self:
        if self.sheet_folder and not self.path:
            raise ValueError("sheet_folder needs path, the file with your texts.")
        return self

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(**self.model_dump(include=set(READING_OPTIONS)))

    @property
    def is_reuters(self) -> bool:
        return not self.path and (self.name or "reuters").casefold() in REUTERS_NAMES

    @property
    def is_reuters_subset(self) -> bool:
        return self.is_reuters and self.split in REUTERS_SUBSETS

    @property
    def reuters_in_use(self) -> str | None:
        return os.environ.get("TERMKERNEL_REUTERS") or self.reuters

    @property
    def mirror_in_use(self) -> str:
        return os.environ.get("TERMKERNEL_MIRROR") or self.mirror

    @property
    def sheet_path(self) -> Path | None:
        return Path(self.sheet_folder).expanduser() if self.sheet_folder else None

    def named_paths(self) -> list[Path]:
        paths = self.path if isinstance(self.path, list) else [self.path]
        return [Path(path).expanduser() for path in paths if path]

    def sheets(self) -> list[Path]:
        return sheets_in(self.sheet_path) if self.sheet_path else []

    def sheet_warnings(self) -> list[str]:
        return list(unread_warnings(self.sheet_path)) if self.sheet_path else []

    def data_paths(self, test: bool = True) -> list[Path]:
        """The named files, and then the sheets. A sheet that is named too keeps its turn."""
        sheets = self.sheets()
        found = {sheet.resolve() for sheet in sheets}
        named = [path for path in self.named_paths() if path.resolve() not in found]
        return [*named, *sheets, *([Path(self.test).expanduser()] if test and self.test else [])]

    def class_files(self) -> list[Path]:
        return [Path(self.classes).expanduser()] if isinstance(self.classes, str) else []

    def input_paths(self) -> list[Path]:
        """Every file of the user's that is named here, and that no output may replace."""
        return [*self.data_paths(), *self.vector_files(), *self.class_files()]

    def vector_files(self) -> list[Path]:
        return list(filter(None, [self.reading.vector_file]))

    def own_files(self) -> dict[str, Any]:
        """The keys that need a `path`. A list of classes can go with any corpus."""
        keys = self.model_dump(include={"path", *READING_OPTIONS} - OF_CLASS_LIST)
        if self.sheet_folder:
            keys["path"] = list(map(str, self.data_paths(test=False)))
        return keys
