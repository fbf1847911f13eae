"""From a stored model of any format to the present one."""

from typing import Any

from termkernel.upgrade import format_1, format_2, format_3, format_4

# Each leads to the next version.
MIGRATIONS = (format_1.migrated, format_2.migrated, format_3.migrated, format_4.migrated)
# Parts that only a new fit could replace. They stay as they are, under a `kind` of their own.
KEPT_LIKENESSES: dict[str, Any] = {"pairs": format_4.PairsOfWords}


def upgraded(model: dict[str, Any], version: int) -> dict[str, Any]:
    for migrated in MIGRATIONS[version - 1 :]:
        model = migrated(model)
    return model
