"""The names of classes in the metadata that Hugging Face's `datasets` writes."""

import json

import pytest

from termkernel import read

arrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")
NUMBER = {"_type": "Value", "dtype": "int64"}


@pytest.mark.parametrize(
    "nested", [[[NUMBER]], {"_type": "Sequence", "feature": [NUMBER]}, {"a": [NUMBER]}, [], None]
)
def test_a_nested_feature_does_not_hide_the_classes_of_a_later_column(tmp_path, nested):
    features = {"spans": nested, "label": {"_type": "ClassLabel", "names": ["post", "bills"]}}
    table = arrow.table(
        {"text": ["late", "charged"], "spans": [[[1]], [[2]]], "label": [0, 1]},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    parquet.write_table(table, tmp_path / "t.parquet")
    assert read(tmp_path / "t.parquet").label.tolist() == ["post", "bills"]
