"""A dozen invented tickets, for tests that build their own files."""

import csv
import io

BILLING = ["wrong invoice", "invoice charged twice", "resend the invoice", "tax on my invoice"]
BILLING += ["amount charged too high", "card charged again"]
DELIVERY = ["parcel is late", "parcel never came", "courier lost the parcel", "late parcel again"]
DELIVERY += ["the courier never came", "when will the courier come"]
TICKETS = [
    row
    for bill, parcel in zip(BILLING, DELIVERY, strict=True)
    for row in ((bill, "billing"), (parcel, "delivery"))
]
# Others, that a model of those has not seen.
LATER = [(f"{' '.join(reversed(text.split()))} today", label) for text, label in TICKETS]


def as_csv(rows, **options):
    lines = io.StringIO()
    csv.writer(lines, lineterminator="\n", **options).writerows(rows)
    return lines.getvalue()
